#pragma once

#include "provider/pool/pool_hosts.hpp"
#include "wire/exporting.hpp"
#include "wire/model_status.hpp"

namespace drover::cli {

/// The model as a YAML inventory for Ansible itself, which has to log in. Vaults stay encrypted.
std::string ansible_inventory_of(const wire::ModelStatus& model,
                                 const wire::client::AllMachineDetails& details,
                                 const provider::PoolHosts& pool, const fs::path& home);

}  // namespace drover::cli
