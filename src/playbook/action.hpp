#pragma once

#include "playbook/task.hpp"

namespace drover::playbook {

/// Fills in the task's action, arguments and loop from the mapping that it was written as, and
/// gives the rest of that mapping: its keywords, with their names checked.
data::Dict read_action(const data::Value& written, TaskSpec& task);

bool is_dynamic_include(const TaskSpec& task);

}  // namespace drover::playbook
