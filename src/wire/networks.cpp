#include "wire/networks.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::wire {
namespace {

struct IpAddress {
  int family = AF_INET;
  std::array<unsigned char, sizeof(in6_addr)> bytes{};

  bool operator==(const IpAddress&) const = default;
  long long bits() const { return family == AF_INET ? 32 : 128; }
};

std::optional<IpAddress> read_ip_address(const std::string& text) {
  IpAddress address{.family = is_ipv6(text) ? AF_INET6 : AF_INET};
  if (text.find('\0') != std::string::npos) return std::nullopt;
  if (inet_pton(address.family, text.c_str(), address.bytes.data()) != 1) return std::nullopt;
  return address;
}

IpAddress first_bits_of(IpAddress address, long long length) {
  for (unsigned char& byte : address.bytes) {
    byte &= 0xFF00U >> std::clamp(length, 0LL, 8LL);
    length -= 8;
  }
  return address;
}

std::string spell_network(const IpAddress& address, long long length) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(address.family, address.bytes.data(), text.data(), text.size());
  return fmt::format("{}/{}", text.data(), length);
}

}  // namespace

const Networks& everywhere() {
  static const Networks networks{"0.0.0.0/0", "::/0"};
  return networks;
}

std::string parse_network(std::string_view text) {
  const std::vector<std::string> parts = split(trim(text), '/');
  const std::optional<IpAddress> address = read_ip_address(parts.front());
  if (address && parts.size() == 1) return spell_network(*address, address->bits());

  const long long length = parts.size() == 2 ? parse_integer(parts[1]).value_or(-1) : -1;
  if (!address || length < 0 || length > address->bits()) {
    throw Error(ErrorKind::invalid, "'{}' is not a network", text)
        .with_hint("write one such as 192.0.2.0/24 or 2001:db8::/32, or one address");
  }
  const IpAddress start = first_bits_of(*address, length);
  if (start != *address) {
    throw Error(ErrorKind::invalid, "'{}' could mean a network or one address in it", text)
        .with_hint("write {} or {}", spell_network(start, length),
                   spell_network(*address, address->bits()));
  }
  return spell_network(start, length);
}

Networks parse_networks(const std::vector<std::string>& texts) {
  if (texts.size() > most_networks) {
    throw Error(ErrorKind::limit, "{} networks are more than the limit of {}", texts.size(),
                most_networks);
  }
  Networks networks;
  for (const std::string& text : texts) networks.insert(parse_network(text));
  return networks;
}

bool is_ip_address(const std::string& text) {
  return read_ip_address(text).has_value();
}

bool any_holds(const Networks& networks, const std::string& address) {
  const std::optional<IpAddress> wanted = read_ip_address(address);
  return wanted && std::ranges::any_of(networks, [&](const std::string& network) {
           const std::vector<std::string> parts = split(network, '/');
           const long long length = parse_integer(parts.back()).value_or(0);
           return read_ip_address(parts.front()) == first_bits_of(*wanted, length);
         });
}

}  // namespace drover::wire
