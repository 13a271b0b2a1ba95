#pragma once

// Scripts that have a shell complete drover's commands and flags, and else files.

#include "cli/command.hpp"

namespace drover::cli {

std::string bash_completions(const std::vector<CommandSpec>& commands);
std::string zsh_completions(const std::vector<CommandSpec>& commands);
std::string fish_completions(const std::vector<CommandSpec>& commands);

}  // namespace drover::cli
