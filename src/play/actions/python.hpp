#pragma once

#include "play/actions/action.hpp"

namespace drover::play::actions {

/// The collections that are searched for a task's short name, in order.
std::vector<std::string> collections_of(const playbook::TaskSpec& task);

/// The native action, unless there is none or the user's own takes its name: then the one that
/// runs the task in Python. Throws `not_supported`, with the nearest name or what to install.
const Action& choose_action(bridge::Bridge& bridge, const playbook::TaskSpec& task,
                            const std::string& name, const std::string& written);

bool runs_in_python(const Action& action);

/// Has Ansible run the task that a native module cannot. `reason` completes "it needs Python,
/// since".
Work leave_to_python(Step& step, const std::string& reason);

}  // namespace drover::play::actions
