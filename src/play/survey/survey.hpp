#pragma once

#include "play/survey/viewpoint.hpp"

namespace drover::play {

/// All of a play that can be known without running it: its tasks, and those of the dynamic includes
/// whose names are literal or come of variables that are known from the start.
struct Survey {
  std::vector<SurveyedTask> tasks;  ///< In order, with rescues, and last the handlers.
  std::vector<playbook::HandlerGroup> handlers;
  playbook::RoleUses roles;
  std::vector<SurveyedTask> unfollowed;  ///< Includes whose names only a run knows.
  playbook::Faults faults;               ///< In what was included.
  bool lacks_roles = false;              ///< An `include_role` could not be followed.

  /// Includes with templates, and what those came to.
  std::vector<std::pair<SurveyedTask, data::List>> guessed;

  /// Whether another host would include the same.
  bool holds_for(const Viewpoint& viewpoint) const;
};

/// With `candidates`, an include whose name only a run knows stands for each file that it may name.
enum class Reach { known, candidates };

/// A task for which it is false is left out, with all that it includes.
using TaskFilter = std::function<bool(const playbook::TaskSpec&)>;

Survey survey_play(const Viewpoint& viewpoint, Reach reach = Reach::known,
                   const TaskFilter& may_run = nullptr);

/// "{{ os }}.yml" is "*.yml".
std::string template_as_glob(const data::Value& written);

/// The same for a task that was written once, however often it is loaded.
std::string identity_of(const playbook::TaskSpec& task);

}  // namespace drover::play
