#include "cli/playbooks/vault_flags.hpp"

#include <algorithm>

namespace drover::cli {

std::vector<Flag> vault_secret_flags() {
  return {
      {.names = "--vault-id",
       .value = "[LABEL@]SOURCE",
       .help = "a vault password: from a file, a script or 'prompt'",
       .repeats = true},
      {.names = "--vault-password-file,--vault-pass-file",
       .value = "FILE",
       .help = "a file or script that gives a vault password",
       .repeats = true},
      {.names = "-J,--ask-vault-password,--ask-vault-pass", .help = "ask for a vault password"}};
}

VaultSources vault_sources_of(const Arguments& arguments, const settings::Settings& settings) {
  VaultSources sources{.ids = settings.vault_identities,
                       .password_files = arguments.values("vault-password-file"),
                       .asks = arguments.has("ask-vault-password") || settings.asks_vault_password,
                       .default_id = settings.vault_identity,
                       .ids_must_match = settings.vault_ids_must_match};
  std::ranges::copy(arguments.values("vault-id"), std::back_inserter(sources.ids));
  if (!settings.vault_password_file.empty())
    sources.password_files.push_back(settings.vault_password_file);
  return sources;
}

}  // namespace drover::cli
