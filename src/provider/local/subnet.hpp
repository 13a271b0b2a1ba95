#pragma once

// The addresses of a model's private network. Each model has a network of its own, so all use the
// same ones.

#include <set>
#include <string>

namespace drover::provider {

constexpr const char* private_subnet = "10.213.0.0/16";

// slirp4netns fixes these two within the subnet. The gateway stands for the host's 127.0.0.1.
constexpr const char* gateway_address = "10.213.0.2";
constexpr const char* resolver_address = "10.213.0.3";

/// It goes by the machine's number where it can, so that a new machine does not get an address
/// that the others still remember as an old one's. Throws `limit` if none is left.
std::string choose_private_address(long long machine, const std::set<std::string>& taken);

/// Always the same for an address, so that a restart leaves the neighbours' ARP caches right.
std::string hardware_address_for(const std::string& private_address);

/// The controller's "host:port" as machines reach it.
std::string controller_from_machines(const std::string& listening);

}  // namespace drover::provider
