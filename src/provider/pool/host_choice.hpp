#pragma once

// Which host a machine gets. The provisioner and `up --dry-run` both go by this.

#include "provider/pool/pool_hosts.hpp"

namespace drover::provider {

/// The first free host that the placement names and that may fit: one that was never reached is
/// taken to. A placement may be several names with commas between, the most wanted first.
///
/// Throws `refused`, saying what stands in the way of the last name and what to do about it.
const PoolHost& choose_host(const PoolHosts& hosts, const Demand& demand);

/// Throws `refused` if every host, free or not, is known to fall short.
void check_some_host_may_fit(const PoolHosts& hosts, const wire::Constraints& wanted);

}  // namespace drover::provider
