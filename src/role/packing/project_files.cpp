#include "role/packing/project_files.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "data/regex.hpp"
#include "role/packing/values.hpp"

namespace drover::role::packing {
namespace {

using playbook::Names;

/// "*.yml" does, and "setup-*.yml" does not.
bool matches_any_name(const fs::path& glob) {
  const auto first =
      std::ranges::find_if(glob, [](const fs::path& part) { return part != "." && part != ".."; });
  return first == glob.end() ||
         first->stem().string().find_first_not_of("*?-_.") == std::string::npos;
}

std::vector<fs::path> paths_matching(const fs::path& folder, const fs::path& glob) {
  std::vector<fs::path> reached{folder};
  for (const fs::path& part : glob) {
    std::vector<fs::path> next;
    for (const fs::path& path : reached) {
      std::error_code unreadable;
      if (part.string().find_first_of("*?[") == std::string::npos) {
        if (fs::exists(path / part, unreadable)) next.push_back(path / part);
        continue;
      }
      for (const auto& entry : fs::directory_iterator(path, unreadable)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.') && data::matches_glob(name, part.string()))
          next.push_back(entry.path());
      }
    }
    reached = std::move(next);
  }
  return reached;
}

/// Where a task of that module looks for a file of the control node. Empty if it takes none.
Names subfolders_of(const std::string& action) {
  if (action == "include_vars") return {"", "vars"};
  if (action == "include_tasks") return {"", "tasks"};
  if (action == "template") return {"", "templates"};
  return playbook::is_among(action, {"assemble", "copy", "script", "unarchive"})
             ? Names{"", "files"}
             : Names();
}

class NameSearch {
 public:
  std::set<fs::path> found;

  void add_folders(const fs::path& folder, const Names& names) {
    for (const std::string& name : names) {
      if (fs::is_directory(folder / name)) found.insert(folder / name);
    }
  }

  void look_at(const Sighting& sighting) {
    const play::Viewpoint& viewpoint = sighting.viewpoint;
    const fs::path& folder = viewpoint.play().folder;
    look_at_variables(viewpoint.play().variables, folder);
    look_at_variables(viewpoint.play_files(), folder);
    for (const data::Value& entry : viewpoint.play().vars_files) {
      if (viewpoint.guess(viewpoint.whole_play(), entry).empty())
        add_each(entry, folder, {"", "vars"});
    }
    for (const play::SurveyedTask& task : sighting.survey.tasks) {
      const data::Origin& origin = task.spec->origin;
      const bool is_in_role =
          task.spec->role &&
          (!origin || origin.source->file.starts_with((task.spec->role_folder / "").string()));
      if (!is_in_role) look_at_task(viewpoint, task);
    }
  }

  /// A value may be the name of a file that a role's task is to take.
  void look_at_variables(const data::Value& variables, const fs::path& folder) {
    static const data::Regex after_folder(
        R"(playbook_dir\s*(?:\}\}|[~+]\s*['"])/((?:[\w./-]|\{\{.*?\}\})+))");
    static const data::Regex looks_up(R"(\b(lookup|query|q)\s*\()");
    static const data::Regex quoted(R"(['"]([\w./-]+)['"])");
    for_each_leaf(variables, [&](const data::Value& leaf) {
      if (!leaf.is_string()) return;
      const std::string& text = leaf.as_string();
      for (const data::RegexMatch& match : after_folder.find_all(text))
        add_files(*match.groups[1], folder, {""});
      if (looks_up.search(text)) {
        for (const data::RegexMatch& match : quoted.find_all(text)) {
          const std::string_view name = *match.groups[1];
          if (name.find_first_of("./") != std::string_view::npos)
            add_files(name, folder, {"", "files", "templates", "vars"});
        }
      }
      if (text.find_first_of("{*?[") != std::string::npos || text.find("..") != std::string::npos)
        return;
      const fs::path path = fs::path(text).lexically_normal();
      const bool has_subfolder =
          !path.empty() && (*path.begin() == "files" || *path.begin() == "templates");
      add_files(text, folder, has_subfolder ? Names{""} : Names{"files", "templates"});
    });
  }

 private:
  void look_at_task(const play::Viewpoint& viewpoint, const play::SurveyedTask& task) {
    const playbook::TaskSpec& spec = *task.spec;
    const Names subfolders = subfolders_of(spec.action);
    std::set<fs::path> folders{viewpoint.play().folder};
    if (spec.origin) folders.insert(playbook::tidy_path(spec.origin.source->file).parent_path());
    for (const fs::path& folder : folders) {
      look_at_variables(spec.scope->variables, folder);
      if (spec.loop &&
          playbook::is_among(spec.loop_lookup, {"file", "fileglob", "first_found", "template"})) {
        add_each(*spec.loop, folder, subfolders.empty() ? Names{"", "files"} : subfolders);
        continue;
      }
      for (const char* key : {"src", "file", "_raw_params"}) {
        const data::Value name = spec.arguments.get(key);
        if (viewpoint.guess(task, name).empty()) add_each(name, folder, subfolders);
      }
      if (spec.action != "include_vars") continue;
      for (const play::Viewpoint::Guess& guess : viewpoint.guess(task, spec.arguments.get("dir"))) {
        if (guess.value.is_string()) add_files(guess.value.as_string() + "/*", folder, subfolders);
      }
    }
  }

  void add_each(const data::Value& names, const fs::path& folder, const Names& subfolders) {
    for_each_leaf(names, [&](const data::Value& name) {
      if (name.is_string()) add_files(name.as_string(), folder, subfolders);
    });
  }

  /// A template in the name stands for any text.
  void add_files(std::string_view name, const fs::path& folder, const Names& subfolders) {
    static const data::Regex own_folder(R"(^\{\{\s*playbook_dir\s*\}\}/)");
    if (name.starts_with((folder / "").string())) name.remove_prefix((folder / "").string().size());
    const fs::path glob = play::template_as_glob(own_folder.substitute(name, "").first);
    if (glob.empty() || glob.is_absolute()) return;
    for (const fs::path subfolder : subfolders) {
      if (matches_any_name(subfolder / glob)) continue;
      for (const fs::path& path : paths_matching(folder, subfolder / glob)) {
        std::error_code unreadable;
        if (fs::is_regular_file(path, unreadable)) found.insert(playbook::tidy_path(path));
      }
    }
  }
};

}  // namespace

std::set<fs::path> named_files_of(const Study& study, bool needs_python) {
  const Definition& definition = study.definition();
  NameSearch search{.found = study.report().files.of_project};
  search.look_at_variables(definition.templates(), study.folder());
  for (const Sighting& sighting : study.sightings()) {
    search.look_at(sighting);
    const fs::path& folder = sighting.viewpoint.play().folder;
    if (definition.is_playbook()) search.add_folders(folder, {"files", "templates"});
    if (!needs_python) continue;
    search.add_folders(folder, {"library", "module_utils", "action_plugins", "filter_plugins",
                                "lookup_plugins", "test_plugins"});
  }
  return std::move(search.found);
}

}  // namespace drover::role::packing
