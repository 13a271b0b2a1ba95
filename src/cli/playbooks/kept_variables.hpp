#pragma once

#include "data/loader.hpp"
#include "inventory/inventory.hpp"
#include "wire/entities.hpp"

namespace drover::cli {

/// Writes down hosts' inventory variables for a pool. Templates stay templates, whatever was
/// encrypted stays encrypted, and what says how to connect is left out.
class VariableKeeper {
 public:
  VariableKeeper(const data::Loader& loader, bool merges_hashes, data::Warn warn)
      : vault_(loader.vault()), merges_hashes_(merges_hashes), warn_(std::move(warn)) {}

  /// Fills in `variables` and `vaults`.
  void keep(const std::vector<inventory::NamedLayer>& layers, wire::HostInventory& host);

 private:
  /// That of the file in which the value was written. Null unless the whole file is encrypted.
  const data::VaultSecret* secret_of_file(const data::Value& value);

  /// With `!vault` values in place of those that an encrypted file gave.
  data::Value sealed(const data::Value& value, const data::VaultSecret* secret);
  void open_vaults_in(const data::Value& value, wire::OpenedVaults& opened);

  std::shared_ptr<const data::Vault> vault_;
  bool merges_hashes_;
  data::Warn warn_;
  std::map<std::string, std::optional<data::VaultSecret>> secrets_of_files_;

  /// By password and plain text. Encrypting is slow, and hosts share their groups' values.
  std::map<std::pair<std::string, std::string>, data::Value> sealed_;
  data::List numbers_;  ///< The present host's, as vault values.
};

}  // namespace drover::cli
