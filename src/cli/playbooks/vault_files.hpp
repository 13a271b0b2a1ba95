#pragma once

// How the vault command changes files: atomically, and with no plain text left behind.

#include <optional>

#include "base/process.hpp"
#include "data/loader.hpp"

namespace drover::cli {

/// Replaces what the path leads to, and keeps its owner. Without `keeps_mode`, or if it is new,
/// only its owner may read it.
void store_vault_file(const fs::path& file, std::string_view bytes, bool keeps_mode);

/// Replaces a plain file by its vault, and then overwrites the plain text where it lay.
void store_over_plain_text(const fs::path& file, std::string_view vault, const data::Warn& warn);

struct VaultEdit {
  fs::path file;
  std::optional<std::string> stored;  ///< The file as it was read; none if it is to be made.
  std::string plain;
  data::VaultSecret secret;
  std::string salt;
};

/// The editor's copy is in memory only. If the editor fails, or the file cannot be replaced or
/// has changed meanwhile, the file stays as it is, and the error names a vault with the new text.
void edit_vault_file(const VaultEdit& edit, const std::string& editor, StandardFiles files);

}  // namespace drover::cli
