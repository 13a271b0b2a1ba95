#pragma once

// The pool, as commands see it.

#include "charm/bundle.hpp"
#include "cli/calls/connection.hpp"
#include "provider/pool/pool.hpp"

namespace drover::cli {

/// The home's pool, with the store that it is in if controllers share it. It needs no controller.
struct OpenPool {
  std::unique_ptr<store::Store> store;
  std::unique_ptr<store::Store> providers_part;
  std::unique_ptr<provider::Pool> pool;
};
Task<OpenPool> open_pool(const Invocation& call);

/// Whether the provider is `pool`, or will be when `--provider` has started it.
bool has_pool(const Invocation& call);

/// The enrolled hosts, if so.
Task<std::optional<provider::PoolHosts>> pool_of(const Invocation& call);

/// The names that `--to` may have. Without that flag, the pool is not read.
Task<charm::PoolNames> names_to_place_on(const Invocation& call);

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
