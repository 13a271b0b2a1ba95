#pragma once

// The hosts that a user has enrolled. All models share them.

#include <set>

#include "provider/provider.hpp"

namespace drover::provider {

constexpr const char* pool_provider_name = "pool";

/// How ssh reaches a host. It holds no secret.
struct PoolLogin {
  std::string address;
  std::optional<int> port;
  std::string user;
  std::string key_file;
  bool checks_host_key = true;
  std::string program = "ssh";
  std::vector<std::string> arguments;
  int timeout_seconds = 10;
  bool operator==(const PoolLogin&) const = default;
};
DROVER_FIELDS(PoolLogin, address, port, user, key_file, checks_host_key, program, arguments,
              timeout_seconds)

/// One machine's hold on a host. It is durable before the host is so much as connected to.
struct PoolClaim {
  std::string model;  ///< Its UUID.
  std::string machine;
  std::string nonce;
  std::string instance;
  std::string ssh_config;  ///< The provider's option, for a release after the controller is gone.
  wire::Addresses addresses;
  bool may_be_marked = false;  ///< Until then, nothing on the host has been changed.
  bool operator==(const PoolClaim&) const = default;
};
DROVER_FIELDS(PoolClaim, model, machine, nonce, instance, ssh_config, addresses, may_be_marked)

enum class PoolState {
  free,
  used,
  releasing,  ///< Its machine is gone, but the agent is yet to be taken off.
  released,   ///< It has an earlier machine's data, and waits for the user's word.
};
BOOST_DESCRIBE_ENUM(PoolState, free, used, releasing, released)

struct PoolHost {
  std::string name;
  PoolLogin login;
  std::set<std::string> groups;
  wire::Addresses addresses;  ///< As the user gave them. Those left empty are found out.
  bool is_reusable = false;   ///< It is free again as soon as it is released.
  std::optional<wire::HostInventory> inventory;  ///< It may hold opened vaults: never show it.

  std::optional<wire::Constraints> hardware;  ///< Unknown until it has been reached.
  PoolState state = PoolState::free;
  std::optional<PoolClaim> claim;  ///< While it is used or releasing.
  std::string trouble;             ///< Why it is still releasing.
  bool operator==(const PoolHost&) const = default;

  /// Whether this is its name, or one of its groups. Every host is in "all".
  bool goes_by(const std::string& host_or_group) const;
};
DROVER_FIELDS(PoolHost, name, login, groups, addresses, is_reusable, hardware, state, claim,
              trouble, inventory)

/// In the order of enrolment.
using PoolHosts = std::vector<PoolHost>;

/// Null if there is none.
const PoolHost* find_pool_host(const PoolHosts& hosts, const std::string& name);
PoolHost* find_pool_host(PoolHosts& hosts, const std::string& name);
PoolHost* find_claimed_host(PoolHosts& hosts, const std::string& instance);

/// Adds the host, or gives one of that name these settings and keeps its state. Returns whether it
/// is new. Throws `invalid` for a name that a placement could not spell, and `already_exists` if
/// the same login is enrolled under another name.
bool enrol_host(PoolHosts& hosts, PoolHost host);

/// Reads "ssh:[USER@]HOST[:PORT]", where an IPv6 address is in brackets.
PoolHost parse_ssh_host(const std::string& text);

}  // namespace drover::provider
