#include "role/packing/study.hpp"

#include <algorithm>

#include "data/python.hpp"
#include "playbook/playbook.hpp"
#include "playbook/selection.hpp"
#include "role/packing/foresight.hpp"
#include "role/packing/plays.hpp"
#include "role/packing/values.hpp"

namespace drover::role::packing {
namespace {

using playbook::Play;

void ignore_warning(const std::string&) {}

/// A unit has no ansible.cfg, so the user's only says where things are found.
settings::Settings settings_of_a_unit(const settings::Settings& user,
                                      const Definition& definition) {
  settings::Settings settings;
  settings.file = user.file;
  settings.roles_path = user.roles_path;
  settings.collections_path = user.collections_path;
  settings.module_path = user.module_path;
  settings.action_plugin_path = user.action_plugin_path;
  settings.filter_plugin_path = user.filter_plugin_path;
  settings.test_plugin_path = user.test_plugin_path;
  settings.lookup_plugin_path = user.lookup_plugin_path;
  settings.host_pattern_mismatch = "ignore";
  if (definition.is_playbook()) {
    settings.roles_path.push_back(definition.folder / "roles");
    settings.collections_path.push_back(definition.folder / "collections");
  } else {
    settings.vars_plugins.clear();
  }
  if (!definition.role_folder.empty()) {
    settings.roles_path.insert(settings.roles_path.begin(), definition.role_folder.parent_path());
  }
  return settings;
}

data::Value text_at(const data::Value& place, std::string text) {
  data::Value value = std::move(text);
  value.set_origin(place.origin());
  return value;
}

/// The group that every play names, if they all name the same.
std::optional<std::string> only_group_of(const std::vector<Play>& plays) {
  std::set<std::string> patterns;
  for (const Play& play : plays) {
    for (const data::Value& pattern : playbook::as_items(play.source.as_dict().get("hosts"))) {
      patterns.insert(data::to_str(pattern));
    }
  }
  if (patterns.size() != 1 || !is_plain_group_name(*patterns.begin())) return std::nullopt;
  return *patterns.begin();
}

bool may_make_groups(const Play& play) {
  bool may = false;
  playbook::for_each_task(*play.tasks, [&](const playbook::TaskSpec& task) {
    may = may || task.action == "group_by" || task.action == "add_host";
  });
  return may;
}

/// A task that uses the definition's own templates, so that they are checked as a task's are. It is
/// conditional, since a file that one of them names may be in the role that evaluates it.
data::Value play_of_templates(const Definition& definition) {
  data::Value task = data::Dict{{"debug", data::Dict{{"msg", definition.templates()}}},
                                {"when", data::Value::trusted("true")}};
  task.set_origin(definition.source.origin());
  return data::Dict{{"hosts", "all"}, {"tasks", data::List{task}}};
}

}  // namespace

Study::Study(const Definition& definition, const settings::Settings& settings,
             const Surroundings& surroundings, const SharedVault& vault)
    : definition_(definition),
      folder_(definition.is_playbook() ? definition.playbook.parent_path() : definition.folder),
      settings_(settings_of_a_unit(settings, definition)),
      loader_(vault, surroundings.warn),
      bridge_(settings_, loader_, ignore_warning),
      inventory_({}, settings_, loader_, ignore_warning),
      options_{.settings = settings_,
               .loader = loader_,
               .inventory = inventory_,
               .bridge = bridge_,
               .clock = surroundings.clock,
               .events = events_,
               .warn = ignore_warning,
               .extra_variables = definition.variables},
      reading_(options_),
      groups_(definition.groups) {
  reading_.library.collect_faults(&faults_);
  if (!definition.is_playbook()) role_name_ = find_role();
  std::vector<Play> plays;
  reading_.library.attempt([&] { plays = load_main_plays(reading_.library); });
  join_groups(plays);
  sort_plays(std::move(plays), surroundings.has_inventory);
  write_side_plays();
  survey_all();
  check();
}

std::set<fs::path> Study::files_read() const {
  std::set<fs::path> files = record_.files();
  for (const fs::path& file : idle_files_) files.erase(file);
  std::erase_if(files, [&](const fs::path& file) {
    return report_.files.elsewhere.contains(playbook::tidy_path(file));
  });
  return files;
}

/// Gives the name by which a play finds it here.
data::Value Study::find_role() {
  const auto find = [&](const std::string& name) {
    try {
      return reading_.library.role(name, {.playbook_folder = folder_}, {});
    } catch (const Error& error) {
      throw playbook::placed(error, definition_.source);
    }
  };
  const fs::path& path = definition_.role_folder;
  std::string name = path.empty() ? definition_.source.as_string() : path.filename().string();
  role_ = find(name);
  if (!path.empty() && role_->folder != path) {
    name = path;  // Another of its name comes first.
    role_ = find(name);
  }
  if (is_role_folder(role_->folder)) return text_at(definition_.source, name);
  const bool is_charm =
      fs::exists(role_->folder / definition_file) || fs::exists(role_->folder / "metadata.yaml");
  throw playbook::placed(
      Error(ErrorKind::invalid, "{} is not a role: it has no tasks/ or meta/",
            role_->folder.string())
          .with_hint("{}", is_charm ? "it is a charm, so write 'charm' in place of 'role'"
                                    : "a role's tasks go in its tasks/main.yml"),
      definition_.source);
}

std::vector<Play> Study::load_main_plays(playbook::Library& library) const {
  if (definition_.is_playbook()) return playbook::load_playbook(library, definition_.playbook);
  return {playbook::load_play(library, play_of_role(role_name_), folder_)};
}

void Study::join_groups(const std::vector<Play>& plays) {
  if (const auto group = only_group_of(plays)) groups_.insert(*group);
  std::vector<std::string> all(groups_.begin(), groups_.end());
  all.push_back(definition_.application);
  inventory_.add_host(stand_in, all, {});
}

/// So is one whose hosts cannot be known.
bool Study::is_for_units(const Play& play) {
  if (jinja::has_templates(play.source.as_dict().get("hosts"))) return true;
  try {
    reading_.use_variables_beside(play.folder);
    return !reading_.plan_for(play, {play::default_answers(play)}).hosts.empty();
  } catch (const Error&) {
    return true;
  }
}

void Study::sort_plays(std::vector<Play> plays, bool has_inventory) {
  bool may_join_more_groups = has_inventory;
  for (Play& play : plays) {
    const bool runs = is_for_units(play);
    has_play_for_units_ = has_play_for_units_ || runs;
    may_join_more_groups = may_join_more_groups || (runs && may_make_groups(play));
    (runs || may_join_more_groups ? plays_ : idle_plays_).push_back(std::move(play));
  }
}

data::Value Study::play_of(const TaskFile& file, const data::Value& role,
                           const fs::path& path) const {
  const data::Value name = file.path.empty() ? file.name : text_at(file.name, "./" + path.string());
  return definition_.is_playbook() ? play_beside(plays_, folder_, name)
                                   : play_of_role_tasks(role, name);
}

void Study::write_side_plays() {
  const auto add = [&](const TaskFile& file) {
    reading_.library.attempt([&] {
      const data::Value written = play_of(file, role_name_, file.path.lexically_relative(folder_));
      side_plays_.push_back(playbook::load_play(reading_.library, written, folder_));
    });
  };
  for (const auto& [name, action] : definition_.actions) add(action.tasks);
  if (definition_.teardown) add(*definition_.teardown);
}

void Study::survey_all() {
  {
    const data::FileRecord of_idle_plays;
    for (const Play& play : idle_plays_)
      reading_.library.attempt([&] { reading_.variables_before(play, {}); });
    idle_files_ = of_idle_plays.files();
  }
  const data::FileRecord of_others;
  for (const Play& play : plays_) reading_.library.attempt([&] { survey(play, true); });
  for (const Play& play : side_plays_) reading_.library.attempt([&] { survey(play, false); });
  for (const fs::path& file : of_others.files()) idle_files_.erase(file);
}

void Study::survey(const Play& play, bool is_main) {
  const data::Value magic = play::magic_at_start(play, {.hosts = {stand_in}});
  play::HostMemory& memory = reading_.variables.memory_of(stand_in);
  for (const data::Dict& system : usual_systems()) {
    memory.add_facts(system);
    const play::Survey survey = play::survey_play(
        {reading_, play, magic, stand_in}, play::Reach::candidates,
        [&](const playbook::TaskSpec& task) { return may_run_on(system, task, reading_.engine); });
    for (const play::SurveyedTask& task : survey.tasks)
      likely_tasks_.emplace(play::identity_of(*task.spec), task);
    note_roles(survey);
  }
  memory.clear_facts();
  const play::Viewpoint viewpoint(reading_, play, magic, stand_in);
  sightings_.push_back({viewpoint, play::survey_play(viewpoint, play::Reach::candidates), is_main});
  note_roles(sightings_.back().survey);
}

void Study::note_roles(const play::Survey& survey) {
  for (const auto& use : survey.roles) {
    roles_.insert(use->role);
    roles_.insert(use->dependencies.begin(), use->dependencies.end());
  }
}

void Study::check() {
  std::set<std::string> idle;
  for (const Play& play : idle_plays_) idle.insert(playbook::position_of(play.source.origin()));
  const auto load_main = [&](playbook::Library& library) {
    std::vector<Play> plays = load_main_plays(library);
    std::erase_if(plays, [&](const Play& play) {
      return idle.contains(playbook::position_of(play.source.origin()));
    });
    return plays;
  };
  std::vector<play::check::PlayLoader> loaders{load_main};
  data::List others{play_of_templates(definition_)};
  for (const Play& play : side_plays_) others.push_back(play.source);
  for (const data::Value& written : others) {
    loaders.emplace_back([&](playbook::Library& library) {
      return std::vector{playbook::load_play(library, written, folder_)};
    });
  }
  report_ = play::check::check_plays(options_, loaders);
}

}  // namespace drover::role::packing
