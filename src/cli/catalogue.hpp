#pragma once

#include "cli/command.hpp"

namespace drover::cli {

const std::vector<CommandGroup>& command_groups();

/// By name or alias. Throws, with the nearest name, if there is none.
const CommandSpec& find_command(const std::string& name);

}  // namespace drover::cli
