#pragma once

#include <deque>

#include "data/file_record.hpp"
#include "jinja/restraint.hpp"
#include "play/bridge/bridge.hpp"
#include "play/check/check.hpp"
#include "play/survey/survey.hpp"
#include "role/packing/definition.hpp"
#include "role/packing/packing.hpp"

namespace drover::role::packing {

using SharedRole = std::shared_ptr<const playbook::Role>;

/// A play as a unit sees it before it has any facts.
struct Sighting {
  play::Viewpoint viewpoint;
  play::Survey survey;
  bool is_main = true;  ///< Not an action's or the teardown's.
};

/// A definition's plays, loaded and checked where the user keeps them, for a stand-in of a unit.
class Study {
 public:
  /// Throws if there is no such role. Other faults are in the report.
  Study(const Definition& definition, const settings::Settings& settings,
        const Surroundings& surroundings, const SharedVault& vault);

  const Definition& definition() const { return definition_; }
  const settings::Settings& settings() const { return settings_; }
  play::bridge::Bridge& bridge() { return bridge_; }
  jinja::Engine& engine() { return reading_.engine; }

  /// The folder of the playbook, or of the one that is written for a role.
  const fs::path& folder() const { return folder_; }

  /// Null for a playbook.
  const SharedRole& role() const { return role_; }

  /// Those beside its application's.
  const std::set<std::string>& groups() const { return groups_; }

  /// Those that can run on a unit.
  const std::vector<playbook::Play>& plays() const { return plays_; }
  const std::vector<playbook::Play>& idle_plays() const { return idle_plays_; }
  bool has_play_for_units() const { return has_play_for_units_; }

  const std::deque<Sighting>& sightings() const { return sightings_; }

  /// The tasks that may run on one of the `usual_systems`, by `play::identity_of` each.
  const std::map<std::string, play::SurveyedTask>& likely_tasks() const { return likely_tasks_; }

  /// All that those plays, the actions and the teardown may come to.
  const std::set<SharedRole>& roles() const { return roles_; }

  /// What its `group_vars` give the unit.
  const inventory::Layers& group_variables() { return inventory_.variables_of(stand_in); }

  const play::check::Report& report() const { return report_; }

  /// But for the `vars_files` that only idle plays have, and for what is named by an absolute path.
  std::set<fs::path> files_read() const;

  /// The play of an action or the teardown. A file outside the role is at `path` from `folder()`.
  data::Value play_of(const TaskFile& file, const data::Value& role, const fs::path& path) const;

  static constexpr const char* stand_in = "(the unit)";

 private:
  data::Value find_role();
  std::vector<playbook::Play> load_main_plays(playbook::Library& library) const;
  void join_groups(const std::vector<playbook::Play>& plays);
  bool is_for_units(const playbook::Play& play);
  void sort_plays(std::vector<playbook::Play> plays, bool has_inventory);
  void write_side_plays();
  void survey(const playbook::Play& play, bool is_main);
  void survey_all();
  void note_roles(const play::Survey& survey);
  void check();

  const Definition& definition_;
  jinja::Seclusion seclusion_;
  data::FileRecord record_;
  fs::path folder_;
  settings::Settings settings_;
  data::Loader loader_;
  play::bridge::Bridge bridge_;
  inventory::Inventory inventory_;
  play::Events events_{1, async::WhenFull::wait};
  play::RunOptions options_;
  play::Reading reading_;
  playbook::Faults faults_;  ///< The check finds them again, and reports them.

  SharedRole role_;
  data::Value role_name_;
  std::set<std::string> groups_;
  std::vector<playbook::Play> plays_;
  std::vector<playbook::Play> idle_plays_;
  std::vector<playbook::Play> side_plays_;  ///< Those of the actions and the teardown.
  bool has_play_for_units_ = false;
  std::deque<Sighting> sightings_;
  std::map<std::string, play::SurveyedTask> likely_tasks_;
  std::set<SharedRole> roles_;
  std::set<fs::path> idle_files_;
  play::check::Report report_;
};

}  // namespace drover::role::packing
