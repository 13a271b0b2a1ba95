#pragma once

#include "cli/calls/connection.hpp"

namespace drover::cli {

using ExecTargets = std::set<std::string, NaturalOrder>;
using ExecOutcomes = std::map<std::string, Outcome<wire::ExecResult>, NaturalOrder>;

Task<ExecOutcomes> exec_side_by_side(Connection& model, ExecTargets targets,
                                     wire::ExecCommand command);

/// Runs shell text on a machine, with these descriptors as its standard files, for any amount of
/// input and output. -1 is no input. Gives its exit status.
Task<int> run_session(Connection& model, std::string machine, std::string command,
                      StandardFiles files);

}  // namespace drover::cli
