#pragma once

#include "cli/playbooks/vault_secrets.hpp"

namespace drover::cli {

/// `drover vault`, as its command line and the settings give it.
struct VaultRequest {
  std::string action;  ///< create, decrypt, edit, view, encrypt, encrypt_string or rekey.
  std::vector<std::string> arguments;  ///< Files, or for `encrypt_string` the texts.
  VaultSources sources;

  std::string output;             ///< `--output`.
  std::string encrypt_id;         ///< `--encrypt-vault-id`, or else `vault_encrypt_identity`.
  std::string new_id;             ///< `--new-vault-id`.
  std::string new_password_file;  ///< `--new-vault-password-file`.
  bool skips_tty_check = false;   ///< `--skip-tty-check`.

  std::vector<std::string> names;  ///< Each `--name`.
  std::string stdin_name;          ///< `--stdin-name`.
  bool prompts = false;            ///< `--prompt`.
  bool shows_input = false;        ///< `--show-input`.

  std::string salt;  ///< `vault_encrypt_salt`.
  std::string editor = "vi";
  std::string pager = "less";
};

/// Returns ansible-vault's exit status: 0, or 2 or 5 once it has reported a misuse. Any other
/// failure is thrown, and its status is 1.
int run_vault_command(const VaultRequest& request, const data::Warn& warn,
                      StandardFiles files = {.input = 0, .output = 1, .error = 2});

}  // namespace drover::cli
