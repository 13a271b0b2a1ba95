#pragma once

#include "cli/command.hpp"

namespace drover::cli {

/// What drover is, and a line for each command.
std::string overview_help(const std::vector<CommandGroup>& groups);

std::string command_help(const CommandSpec& command);

}  // namespace drover::cli
