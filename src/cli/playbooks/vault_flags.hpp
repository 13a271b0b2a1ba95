#pragma once

#include "cli/command.hpp"
#include "cli/playbooks/vault_secrets.hpp"
#include "settings/settings.hpp"

namespace drover::cli {

/// --vault-id, --vault-password-file and --ask-vault-pass, which every playbook command has.
std::vector<Flag> vault_secret_flags();
VaultSources vault_sources_of(const Arguments& arguments, const settings::Settings& settings);

}  // namespace drover::cli
