#pragma once

#include "cli/command.hpp"

namespace drover::cli {

struct CommandGroup {
  std::string title;  ///< Empty for the commands that only drover itself runs.
  std::vector<CommandSpec> commands;
};

const std::vector<CommandGroup>& command_groups();

/// By name or alias. Throws, with the nearest name, if there is none.
const CommandSpec& find_command(const std::string& name);

}  // namespace drover::cli
