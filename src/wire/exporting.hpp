#pragma once

// What the user reads of a model, beyond its status, to make a bundle or an inventory of it.

#include "wire/agent_facades.hpp"
#include "wire/constraints.hpp"

namespace drover::wire::client {

struct MachineDetails {
  Constraints constraints;  ///< With its application's and the model's, as they were then.
  std::string placement;    ///< Hosts or groups of a pool, with commas. The user's own is last.
  std::optional<HostInventory> inventory;
};
DROVER_FIELDS(MachineDetails, constraints, placement, inventory)

/// By the machines' ids.
using AllMachineDetails = std::map<std::string, MachineDetails>;

struct Download {
  std::string application;
  std::string resource;  ///< Empty for its charm's archive.
  int chunk = 0;
};
DROVER_FIELDS(Download, application, resource, chunk)

/// Takes whether inventories come with their opened vaults.
inline constexpr Method<bool, AllMachineDetails> machine_details{"Client", "MachineDetails"};
inline constexpr Method<Download, uniter::Piece> download{"Client", "Download"};

}  // namespace drover::wire::client
