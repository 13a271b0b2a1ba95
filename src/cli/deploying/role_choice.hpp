#pragma once

#include "charm/bundle.hpp"
#include "cli/command.hpp"

namespace drover::cli {

/// Adds Ansible's flags for vault passwords, which a role may need.
std::vector<Flag> with_vault_flags(std::vector<Flag> own);

/// Packs roles with the user's ansible.cfg and passwords. Each password is asked for once.
std::unique_ptr<charm::RolePacker> role_packer_for(const Invocation& call);

}  // namespace drover::cli
