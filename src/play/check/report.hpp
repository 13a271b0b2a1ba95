#pragma once

#include <set>

#include "base/files.hpp"
#include "data/value.hpp"

namespace drover::play::check {

/// An error fails a run that comes to it, whatever the host. A warning may, depending on what only
/// a run knows or on what is not installed here. A note says what was not checked.
enum class Severity { error, warning, note };

struct Finding {
  Severity severity = Severity::error;
  Error error;
};

/// How a task will be run. It counts once, however often it is loaded.
struct TaskNeeds {
  std::string title;
  std::string action;  ///< As it was written.
  data::Origin origin;

  /// Why its module is not drover's own. Empty if it is.
  std::string module_reason;

  /// "filter ansible.utils.ipaddr": those in Python that it names, or that its variables do.
  std::set<std::string> plugins;

  bool is_native() const { return module_reason.empty() && plugins.empty(); }
};

/// The files of the control node that tasks and templates name.
struct FoundFiles {
  std::set<fs::path> of_project;  ///< Named from the folder of a playbook or a role.
  std::set<fs::path> elsewhere;   ///< Named by absolute paths.
};

struct Report {
  std::vector<Finding> findings;  ///< The gravest first, and then by their places.
  std::vector<TaskNeeds> tasks;
  FoundFiles files;
};

}  // namespace drover::play::check
