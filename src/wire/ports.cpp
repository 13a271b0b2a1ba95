#include "wire/ports.hpp"

#include <algorithm>

namespace drover::wire {
namespace {

constexpr int highest_port = 65535;

/// 0, which is no port, for anything else.
int parse_port(const std::string& text) {
  const long long number = parse_integer(text).value_or(0);
  return number > 0 && number <= highest_port ? static_cast<int>(number) : 0;
}

}  // namespace

PortRange parse_port_range(std::string_view text) {
  const std::vector<std::string> parts = split(to_lower(text), '/');
  if (parts == std::vector<std::string>{"icmp"}) return {.protocol = Protocol::icmp};

  const std::vector<std::string> ends = split(parts.front(), '-');
  const auto protocol = enum_named<Protocol>(parts.size() == 1 ? "tcp" : parts.back());
  if (protocol && protocol != Protocol::icmp && parts.size() <= 2 && ends.size() <= 2) {
    const PortRange range{parse_port(ends.front()), parse_port(ends.back()), *protocol};
    if (is_valid(range)) return range;
  }
  throw Error(ErrorKind::invalid, "'{}' is not a port range", text)
      .with_hint("write 80, 80/tcp, 8000-8010/udp or icmp, with ports from 1 to {}", highest_port);
}

std::string to_string(const PortRange& range) {
  if (range.protocol == Protocol::icmp) return "icmp";
  if (range.from == range.to) return fmt::format("{}/{}", range.from, name_of(range.protocol));
  return fmt::format("{}-{}/{}", range.from, range.to, name_of(range.protocol));
}

bool is_valid(const PortRange& range) {
  if (range.protocol == Protocol::icmp) return range.from == 0 && range.to == 0;
  return range.from >= 1 && range.from <= range.to && range.to <= highest_port;
}

bool overlap(const PortRange& left, const PortRange& right) {
  return left.protocol == right.protocol && left.from <= right.to && right.from <= left.to;
}

}  // namespace drover::wire
