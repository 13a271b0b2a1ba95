#pragma once

#include "cli/command.hpp"

namespace drover::cli {

/// Reads a command line as Python's argparse does, since scripts written for Ansible rely on that:
/// a long flag may be cut short, short ones may be run together (`-bvvv`, `-eKEY=VALUE`), and any
/// may be repeated. A switch gets an empty value each time. `--help` and `--version` lift the check
/// of the operands.
Arguments parse_like_argparse(const CommandSpec& command, const std::vector<std::string>& words);

/// In `Arguments`, when drover was started under one of Ansible's names: that name.
inline const std::string ansible_name_key = "ansible-name";

}  // namespace drover::cli
