#pragma once

// drover's own table on a machine. Other tables are never read or changed.

#include "provider/firewall.hpp"
#include "remote/communicator.hpp"

namespace drover::provider {

/// The script for `nft -f` that replaces the table in one transaction. `ssh_ports` are never
/// closed.
std::string nftables_script(const Firewall& firewall, const std::set<int>& ssh_ports);

/// Makes the machine's table this firewall, now and at every boot. One that guards nothing removes
/// the table. Commands on `machine` must run as root.
///
/// `marker` is a file on the controller's host, which exists while the machine may have a table.
/// So a machine that never had one is not even connected to.
Task<void> keep_nftables(remote::Communicator& machine, Firewall firewall, fs::path marker);

}  // namespace drover::provider
