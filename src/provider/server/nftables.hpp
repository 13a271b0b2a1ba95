#pragma once

// drover's own table on a machine. Other tables are never read or changed.

#include "provider/firewall.hpp"
#include "provider/shared_folder.hpp"
#include "remote/communicator.hpp"

namespace drover::provider {

/// The script for `nft -f` that replaces the table in one transaction. `ssh_ports` are never
/// closed.
std::string nftables_script(const Firewall& firewall, const std::set<int>& ssh_ports);

/// Makes the machine's table this firewall, now and at every boot. One that guards nothing removes
/// the table. Commands on `machine` must run as root.
///
/// The folder has a marker for as long as the instance may have a table. So a machine that never
/// had one is not even connected to.
Task<void> keep_nftables(remote::Communicator& machine, Firewall firewall, SharedFolder& folder,
                         std::string instance);

/// Takes the table off, if there is one.
Task<void> remove_nftables(remote::Communicator& machine);

/// Removes the marker, for an instance that is gone.
Task<void> forget_nftables(SharedFolder& folder, std::string instance);

}  // namespace drover::provider
