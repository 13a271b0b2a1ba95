#pragma once

#include "base/files.hpp"
#include "role/running/neighbourhood.hpp"
#include "role/running/secrets.hpp"

namespace drover::role {

/// The role's charm, as the agent has unpacked it.
struct Installed {
  /// From the hook's environment. Throws `not_supported` for a newer format.
  static Installed find();

  fs::path unit_folder() const { return folder.parent_path(); }

  fs::path folder;
  Manifest manifest;
  bool is_on_shared_host = false;
};

/// All that a run is given, with the secrets read.
struct Situation {
  Situation(const Installed& installed, wire::uniter::Outlook given);

  /// Differs whenever a run might. It gives nothing away to whoever lacks the salt.
  std::string digest(const std::string& salt) const;

  bool leads() const { return outlook.leader == outlook.self.unit; }

  const Installed& charm;
  wire::uniter::Outlook outlook;  ///< Without silent units.
  std::shared_ptr<const data::Vault> vault;
  SecretReader secrets;

  Neighbourhood neighbourhood;
  data::Dict chosen;          ///< The definition's `vars`, and the config over them.
  data::Dict from_inventory;  ///< A pool host's.
  data::Value ports;
  data::Value publishes;

  /// A secret that cannot be read. The three before are then incomplete.
  std::optional<Error> missing_secret;
};

}  // namespace drover::role
