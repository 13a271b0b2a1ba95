#include "play/explain/setters.hpp"

#include <algorithm>
#include <set>

#include "data/python.hpp"
#include "data/regex.hpp"
#include "playbook/selection.hpp"

namespace drover::play {
namespace {

using playbook::Level;
using playbook::TaskSpec;

bool may_be_a_fact(const std::string& name) {
  static const data::Regex not_gathered(
      "ansible_(become.*|check_mode|collection_name|config_file|connection|diff_mode|forks|host|"
      "index_var|inventory_sources|limit|loop.*|managed|password|play.*|port|python_interpreter|"
      "(.*_)?role_(names?|paths)|run_tags|search_path|shell_.*|skip_tags|ssh_(?!host_key_.*_public)"
      ".*|"
      "user|verbosity|version)");
  return name.starts_with("ansible_") && !not_gathered.full_match(name);
}

bool gives_the_fact(const TaskSpec& task, const std::string& name) {
  if (task.action == "setup" || task.action == "gather_facts") return may_be_a_fact(name);
  if (task.action == "getent")
    return name == "getent_" + data::to_str(task.arguments.get("database"));
  if (task.action == "package_facts") return name == "packages";
  return task.action == "service_facts" && name == "services";
}

void add_files_like(const fs::path& folder, const std::string& glob, std::set<fs::path>& files) {
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder, unreadable), end; entry != end;
       entry.increment(unreadable)) {
    const fs::path& path = entry->path();
    if (playbook::is_among(path.extension().string(), {".yml", ".yaml", ".json"}) &&
        data::matches_glob(path.filename().string(), glob)) {
      files.insert(playbook::tidy_path(path));
    }
  }
}

class SetterSearch {
 public:
  SetterSearch(const std::string& name, const Viewpoint& viewpoint)
      : name_(name), viewpoint_(viewpoint) {}

  void look_at_play(const Plan& plan) {
    const playbook::Play& play = viewpoint_.play();
    if (play.gathering && plan.gathering != Gathering::none && may_be_a_fact(name_)) {
      add(*play.gathering, "facts", Level::facts);
    }
    const SurveyedTask& whole = viewpoint_.whole_play();
    for (const data::Value& entry : play.vars_files) {
      if (!viewpoint_.guess(whole, entry).empty()) continue;
      for (const data::Value& choice : playbook::as_items(entry)) {
        for (const data::Origin& definition : definitions_in(files_for(whole, choice))) {
          found_.push_back({.variable = name_,
                            .how = "vars_files",
                            .rank = Level::play_files,
                            .origin = choice.origin(),
                            .definition = definition});
        }
      }
    }
  }

  void look_at(const SurveyedTask& surveyed) {
    const TaskSpec& task = *surveyed.spec;
    const auto is_named = [&](const data::Dict::Entry& argument) {
      return data::matches_glob(name_, template_as_glob(argument.first));
    };
    if (task.action == "set_fact" && std::ranges::any_of(task.arguments, is_named)) {
      add(task, "set_fact", Level::remembered);
    }
    if (task.scope->keywords.get("register") == name_) add(task, "register", Level::remembered);
    if (task.loop &&
        (loop_variable_of(task) == name_ || task.loop_control.get("index_var") == name_)) {
      add(task, "loop", Level::magic);
    }
    if (gives_the_fact(task, name_)) add(task, "facts", Level::facts);
    if (task.action == "include_vars") look_at_included(surveyed);
  }

  std::vector<Setter> take() { return std::move(found_); }

 private:
  void look_at_included(const SurveyedTask& surveyed) {
    const TaskSpec& task = *surveyed.spec;
    const data::Dict& arguments = task.arguments;
    if (arguments.contains("name")) {
      if (arguments.get("name") == name_) add(task, "include_vars", Level::remembered);
      return;
    }
    std::set<fs::path> files;
    if (const data::Value* folder = arguments.find("dir")) {
      const fs::path base = task.role ? task.role_folder : folder_of(task);
      for (const Viewpoint::Guess& guess : viewpoint_.guess(surveyed, *folder)) {
        add_files_like(base / data::to_str(guess.value), "*", files);
        if (task.role) add_files_like(base / "vars" / data::to_str(guess.value), "*", files);
      }
    } else {
      files =
          files_for(surveyed, arguments.get(arguments.contains("file") ? "file" : "_raw_params"));
    }
    for (const data::Origin& definition : definitions_in(files)) {
      add(task, "include_vars", Level::remembered);
      found_.back().definition = definition;
    }
  }

  static fs::path folder_of(const TaskSpec& task) {
    return fs::path(task.origin.place().file).parent_path();
  }

  /// The file of that name. For a template, also each under a `vars` folder that it may come to.
  std::set<fs::path> files_for(const SurveyedTask& task, const data::Value& written) const {
    const SharedVariables variables = viewpoint_.variables_for(task);
    const jinja::Templar templar(viewpoint_.reading().engine, *variables);
    std::set<fs::path> files;
    for (const Viewpoint::Guess& guess : viewpoint_.guess(task, written)) {
      try {
        files.insert(playbook::tidy_path(templar.find_file("vars", data::to_str(guess.value))));
      } catch (const Error&) {
        continue;  // A file that is missing sets nothing.
      }
    }
    if (!jinja::has_templates(written)) return files;

    const std::string glob = template_as_glob(written);
    const fs::path base = task.spec->role ? task.spec->role_folder : viewpoint_.play().folder;
    const std::string file_glob = fs::path(glob).filename();
    add_files_like(base / "vars", file_glob, files);
    const fs::path named = fs::path(glob.substr(0, glob.find('*'))).parent_path();
    if (!named.empty() && named.is_relative()) add_files_like(base / named, file_glob, files);
    if (task.spec->role) files.erase(base / "vars" / "main.yml");
    return files;
  }

  std::vector<data::Origin> definitions_in(const std::set<fs::path>& files) const {
    std::vector<data::Origin> origins;
    for (const fs::path& file : files) {
      try {
        const data::Value content = viewpoint_.reading().options.loader.load(file);
        if (content.find(name_) == nullptr) continue;
        const auto entry =
            std::ranges::find(content.as_dict(), data::Value(name_), &data::Dict::Entry::first);
        origins.push_back(entry->first.origin());
      } catch (const Error& error) {
        viewpoint_.reading().options.warn(
            fmt::format("{} was not searched: {}", file.string(), error.message()));
      }
    }
    return origins;
  }

  void add(const TaskSpec& task, std::string how, Level rank) {
    found_.push_back({.variable = name_,
                      .how = std::move(how),
                      .rank = rank,
                      .task = playbook::with_role_name(task, task.title()),
                      .origin = task.origin});
  }

  const std::string& name_;
  const Viewpoint& viewpoint_;
  std::vector<Setter> found_;
};

}  // namespace

std::vector<Setter> setters_of(const std::string& name, const Viewpoint& viewpoint,
                               const Plan& plan, const Survey& survey) {
  SetterSearch search(name, viewpoint);
  search.look_at_play(plan);
  for (const SurveyedTask& task : survey.tasks) search.look_at(task);
  return search.take();
}

}  // namespace drover::play
