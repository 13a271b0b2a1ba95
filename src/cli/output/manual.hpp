#pragma once

// Manual pages, in roff, from the same descriptions as the help.

#include "cli/command.hpp"

namespace drover::cli {

/// drover(1).
std::string overview_manual(const std::vector<CommandGroup>& groups);

/// drover-COMMAND(1).
std::string command_manual(const CommandSpec& command);

}  // namespace drover::cli
