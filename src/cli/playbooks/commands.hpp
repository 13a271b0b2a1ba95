#pragma once

// The commands that stand for Ansible's programs. They use no controller and keep no state.

#include "cli/playbooks/vault_flags.hpp"

namespace drover::cli {

CommandSpec play_command();
CommandSpec check_command();
CommandSpec adhoc_command();
CommandSpec inventory_command();
CommandSpec vault_command();

/// Their names, by the name of the program that each stands for.
inline const std::map<std::string, std::string> ansible_programs{{"ansible-playbook", "play"},
                                                                 {"ansible", "adhoc"},
                                                                 {"ansible-inventory", "inventory"},
                                                                 {"ansible-vault", "vault"}};

// Ansible's exit statuses, besides those that a run returns.
constexpr int exit_bad_playbook = 4;
constexpr int exit_bad_options = 5;
constexpr int exit_interrupted = 99;

}  // namespace drover::cli
