#pragma once

#include <set>
#include <string>
#include <vector>

namespace drover::wire {

/// IPv4 and IPv6 networks, each spelled as `parse_network` gives it.
using Networks = std::set<std::string>;

/// How many an application may be exposed to.
constexpr std::size_t most_networks = 1000;

/// "0.0.0.0/0" and "::/0".
const Networks& everywhere();

/// Reads "10.0.0.0/8", "2001:DB8::/32" or one address, and gives its one spelling.
std::string parse_network(std::string_view text);
Networks parse_networks(const std::vector<std::string>& texts);

bool is_ip_address(const std::string& text);

/// For an address or a network.
inline bool is_ipv6(const std::string& text) {
  return text.find(':') != std::string::npos;
}

bool any_holds(const Networks& networks, const std::string& address);

}  // namespace drover::wire
