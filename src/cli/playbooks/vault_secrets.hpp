#pragma once

#include "base/process.hpp"
#include "data/loader.hpp"

namespace drover::cli {

/// Where a run's vault passwords come from. An id is "LABEL@SOURCE" or "SOURCE", and a source is
/// a file, a script or "prompt".
struct VaultSources {
  std::vector<std::string> ids;             ///< `vault_identity_list`, and then each `--vault-id`.
  std::vector<std::string> password_files;  ///< Each `--vault-password-file`, and then the setting.
  bool asks = false;                        ///< `--ask-vault-pass`.
  std::string default_id = "default";       ///< `vault_identity`.
  bool ids_must_match = false;              ///< `vault_id_match`.
};

/// Reads the files, runs the scripts and asks, in that order of the sources. A source that fails
/// is a warning if another gives a password, and otherwise the error. No source is no error.
std::shared_ptr<const data::Vault> gather_vault(const VaultSources& sources,
                                                const data::Warn& warn);

/// The same for encrypting: a prompt asks twice, and with no source at all there is a prompt.
std::vector<data::VaultSecret> gather_new_secrets(const VaultSources& sources,
                                                  const data::Warn& warn);

}  // namespace drover::cli
