#pragma once

// The pool, as commands see it.

#include "charm/bundle.hpp"
#include "cli/calls/connection.hpp"
#include "provider/pool/pool_hosts.hpp"

namespace drover::cli {

/// The enrolled hosts, if the provider is `pool`, or will be when `--provider` has started it.
std::optional<provider::PoolHosts> pool_of(const Invocation& call);

/// Throws `refused` if the home's controller has another provider.
void check_home_may_have_pool(const controller::Home& home);

charm::PoolNames names_of(const std::optional<provider::PoolHosts>& pool);

/// A placement on a host that is one of the model's machines already becomes that machine.
Task<std::vector<std::string>> with_used_hosts_as_machines(const Invocation& call,
                                                           Connection& model,
                                                           std::vector<std::string> placements);

Flag private_key_flag();

/// As the controller will find it, which works in another folder. Throws if it is missing.
std::string key_file_for_pool(const std::string& given);

}  // namespace drover::cli
