#pragma once

#include "agent/station/station.hpp"

namespace drover::agent {

/// For a caller that holds the hook lock. Throws `interrupted` if `Running::stop` ends it.
Task<int> run_in_turn(Station& station, Launch launch);

/// Runs a user's command, keeping its output and its time limit. On a unit, it waits for its turn
/// among the hooks.
Task<wire::ExecResult> run_command(Station& station, wire::ExecCommand command, Launch launch);

/// The commands in an event of their watcher.
std::vector<wire::ExecCommand> commands_in(const Json& event);

}  // namespace drover::agent
