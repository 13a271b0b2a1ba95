#pragma once

#include <map>

#include "remote/communicator.hpp"

namespace drover::provider {

/// What a script printed as lines of KEY=VALUE. Other lines, such as a login's, are passed over.
using ShellAnswers = std::map<std::string, std::string>;

/// Runs a script that must succeed. Otherwise throws "cannot ACTION: " and what it complained of,
/// which suits a machine's status better than the script's text would.
Task<ShellAnswers> run_shell_step(remote::Communicator& machine, std::string action,
                                  std::string script, std::string input = "");

}  // namespace drover::provider
