#pragma once

#include "provider/hosted/machine_folder.hpp"
#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

/// Machines that are namespaces over an overlay of this host's system, each running systemd.
std::unique_ptr<Provider> open_local(const Site& site, const std::string& model_uuid);

/// Boots a machine, runs a command in it, and removes it again.
Task<void> check_local_usable(Site site);

/// Reaches into the machine's namespaces.
std::unique_ptr<remote::Communicator> reach_local_machine(const MachineFolder& machine);

}  // namespace drover::provider
