#pragma once

#include <map>

#include "wire/networks.hpp"
#include "wire/ports.hpp"

namespace drover::provider {

/// What keeps the outside from a provider's machines.
enum class Guard {
  none,  ///< Nothing can.

  /// A firewall of the provider's, which is closed to all that is not admitted. The model's
  /// machines reach each other behind it.
  own,

  /// A table of drover's on the machine itself, if the model config has `firewall: nftables`.
  nftables,
};

/// Who may connect to one machine. An empty one has no rules at all.
struct Firewall {
  /// The ports that answer from the outside, and from where. Ranges may overlap: a connection is
  /// let in if any range admits it.
  std::map<wire::PortRange, wire::Networks> admitted;

  // These two are only for `Guard::nftables`, where all other ports are left as they are.
  wire::Ports guarded;          ///< Closed, but to `peers` and to those admitted.
  std::set<std::string> peers;  ///< The IP addresses of the model's machines.

  bool operator==(const Firewall&) const = default;
};

}  // namespace drover::provider
