#pragma once

#include "cli/command.hpp"

namespace drover::cli {

/// Reads the words after the command's name. Every command also takes `--help`, which lifts the
/// check of its operands. Whatever follows `--` is an operand.
Arguments parse_arguments(const CommandSpec& command, std::vector<std::string> words);

}  // namespace drover::cli
