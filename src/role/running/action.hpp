#pragma once

#include "async/task.hpp"
#include "role/running/situation.hpp"

namespace drover::role {

/// Runs the action's task file, with its parameters as variables and its `set_stats` as results.
Task<void> run_action(const Installed& charm, std::string name);

}  // namespace drover::role
