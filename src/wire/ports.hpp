#pragma once

#include <compare>
#include <set>
#include <string>
#include <string_view>

#include "base/codec.hpp"

namespace drover::wire {

enum class Protocol { tcp, udp, icmp };
BOOST_DESCRIBE_ENUM(Protocol, tcp, udp, icmp)

/// Both ends are included. ICMP has no ports, so both are 0.
struct PortRange {
  int from = 0;
  int to = 0;
  Protocol protocol = Protocol::tcp;

  auto operator<=>(const PortRange&) const = default;
};
DROVER_FIELDS(PortRange, from, to, protocol)

using Ports = std::set<PortRange>;

/// Reads "80", "80/tcp", "80-90/udp" or "icmp".
PortRange parse_port_range(std::string_view text);
std::string to_string(const PortRange& range);

bool is_valid(const PortRange& range);
bool overlap(const PortRange& left, const PortRange& right);

}  // namespace drover::wire
