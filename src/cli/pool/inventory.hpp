#pragma once

#include "cli/command.hpp"
#include "provider/pool/pool_hosts.hpp"

namespace drover::cli {

/// The hosts of the command line's inventory that match the pattern, with their groups and
/// variables, and with the logins that a play would use. Throws if there are none, or if a pool
/// cannot reach one.
provider::PoolHosts hosts_from_inventory(Invocation& call, const std::string& pattern);

}  // namespace drover::cli
