#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <net/route.h>
#include <netpacket/packet.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "base/text.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/reading.hpp"

namespace drover::modules {
namespace {

std::string address_text(int family, const void* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(family, address, text.data(), text.size());
}

std::uint32_t ipv4_in(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

const in6_addr& ipv6_in(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr;
}

data::Dict describe_ipv4(const ifaddrs& entry) {
  const std::uint32_t address = ipv4_in(entry.ifa_addr);
  const std::uint32_t mask = ipv4_in(entry.ifa_netmask);
  const std::uint32_t network = address & mask;
  const bool broadcasts = (entry.ifa_flags & IFF_BROADCAST) != 0 && entry.ifa_broadaddr != nullptr;
  // Where none is set, the C library gives the address itself.
  const std::uint32_t broadcast = broadcasts ? ipv4_in(entry.ifa_broadaddr) : address;
  return {{"address", address_text(AF_INET, &address)},
          {"broadcast", broadcast == address ? "" : address_text(AF_INET, &broadcast)},
          {"netmask", address_text(AF_INET, &mask)},
          {"network", address_text(AF_INET, &network)},
          {"prefix", std::to_string(std::popcount(mask))}};
}

data::Dict describe_ipv6(const ifaddrs& entry) {
  const in6_addr& address = ipv6_in(entry.ifa_addr);
  int prefix = 0;
  for (const std::uint8_t byte : ipv6_in(entry.ifa_netmask).s6_addr) prefix += std::popcount(byte);
  const char* scope = "global";
  if (IN6_IS_ADDR_LOOPBACK(&address)) scope = "host";
  if (IN6_IS_ADDR_LINKLOCAL(&address)) scope = "link";
  return {{"address", address_text(AF_INET6, &address)},
          {"prefix", std::to_string(prefix)},
          {"scope", scope}};
}

const char* kind_of_link(int hardware) {
  switch (hardware) {
    case ARPHRD_ETHER:
      return "ether";
    case ARPHRD_LOOPBACK:
      return "loopback";
    case ARPHRD_INFINIBAND:
      return "infiniband";
    case ARPHRD_PPP:
      return "ppp";
    case ARPHRD_NONE:
      return "tunnel";
    default:
      return "unknown";
  }
}

data::Dict describe_interface(const std::string& name, const ifaddrs& entry) {
  const std::string folder = "/sys/class/net/" + name;
  // A link without a hardware address comes without any.
  const bool has_link = entry.ifa_addr != nullptr && entry.ifa_addr->sa_family == AF_PACKET;
  const int hardware =
      has_link ? reinterpret_cast<const sockaddr_ll*>(entry.ifa_addr)->sll_hatype : ARPHRD_NONE;
  data::Dict fields{{"device", name},
                    {"type", kind_of_link(hardware)},
                    {"active", (entry.ifa_flags & IFF_RUNNING) != 0},
                    {"promisc", (entry.ifa_flags & IFF_PROMISC) != 0},
                    {"mtu", leading_number(value_in(folder + "/mtu"))}};
  if (hardware == ARPHRD_LOOPBACK || !has_link) return fields;
  fields.set("macaddress", value_in(folder + "/address"));
  if (const auto speed = parse_integer(value_in(folder + "/speed"))) fields.set("speed", *speed);
  if (is_link(folder + "/device")) {
    fields.set("pciid", base_name(link_target(folder + "/device")));
    const std::string driver = folder + "/device/driver/module";
    if (is_link(driver)) fields.set("module", base_name(link_target(driver)));
  } else if (path_exists(folder + "/bridge")) {
    fields.update({{"type", "bridge"},
                   {"interfaces", list_of(names_if_any(folder + "/brif"))},
                   {"id", value_in(folder + "/bridge/bridge_id")},
                   {"stp", value_in(folder + "/bridge/stp_state") == "1"}});
  } else if (path_exists(folder + "/bonding")) {
    fields.update({{"type", "bonding"},
                   {"slaves", list_of(words_of(value_in(folder + "/bonding/slaves")))},
                   {"mode", split(value_in(folder + "/bonding/mode"), ' ').front()}});
  }
  return fields;
}

void append_to(data::Dict& fields, const char* name, data::Value item) {
  if (!fields.contains(name)) fields.set(name, data::List());
  fields.get(name).as_list().push_back(std::move(item));
}

struct DefaultRoute {
  std::string interface;
  std::string gateway;  ///< Empty if it has none.
};

/// The one with the lowest metric.
std::optional<DefaultRoute> default_ipv4_route() {
  std::map<std::int64_t, DefaultRoute> routes;
  for (const std::string& line : bare_lines(read_if_possible("/proc/net/route"))) {
    const std::vector<std::string> fields = words_of(line);
    if (fields.size() < 8 || fields[1] != "00000000" || fields[7] != "00000000") continue;
    const auto gateway = static_cast<std::uint32_t>(std::stoul(fields[2], nullptr, 16));
    routes.emplace(leading_number(fields[6]),
                   DefaultRoute{fields[0], gateway == 0 ? "" : address_text(AF_INET, &gateway)});
  }
  return routes.empty() ? std::nullopt : std::optional(routes.begin()->second);
}

std::optional<DefaultRoute> default_ipv6_route() {
  std::map<std::string, DefaultRoute> routes;  // The metrics are in hex, all of one width.
  for (const std::string& line : bare_lines(read_if_possible("/proc/net/ipv6_route"))) {
    const std::vector<std::string> fields = words_of(line);
    if (fields.size() < 10 || fields[1] != "00") continue;
    if ((std::stoul(fields[8], nullptr, 16) & RTF_REJECT) != 0) continue;
    in6_addr gateway{};
    for (std::size_t byte = 0; byte < sizeof gateway; ++byte) {
      gateway.s6_addr[byte] = std::stoul(fields[4].substr(2 * byte, 2), nullptr, 16);
    }
    const bool is_direct = IN6_IS_ADDR_UNSPECIFIED(&gateway);
    routes.emplace(fields[5],
                   DefaultRoute{fields[9], is_direct ? "" : address_text(AF_INET6, &gateway)});
  }
  return routes.empty() ? std::nullopt : std::optional(routes.begin()->second);
}

/// `family` is "ipv4" or "ipv6".
data::Dict describe_default(const std::optional<DefaultRoute>& route, const data::Dict& interfaces,
                            std::string_view family) {
  const data::Value* interface = route ? interfaces.find(route->interface) : nullptr;
  const data::Value* addresses = interface != nullptr ? interface->find(family) : nullptr;
  if (addresses == nullptr) return {};
  data::Dict fields = (addresses->is_list() ? addresses->as_list().front() : *addresses).as_dict();
  fields.set("interface", route->interface);
  if (!route->gateway.empty()) fields.set("gateway", route->gateway);
  if (family == "ipv4") fields.set("alias", route->interface);
  for (const char* name : {"macaddress", "mtu", "type"}) {
    if (const data::Value* value = interface->find(name)) fields.set(name, *value);
  }
  return fields;
}

}  // namespace

void gather_network(Context& /*context*/, data::Dict& facts) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw errno_error("list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);

  data::Dict interfaces;
  data::List names;
  facts.update({{"all_ipv4_addresses", data::List()}, {"all_ipv6_addresses", data::List()}});
  // The links come first, then their addresses; "eth0:1" is a further address of eth0.
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const std::string name = split(entry->ifa_name, ':').front();
    if (!interfaces.contains(name)) {
      interfaces.set(name, describe_interface(name, *entry));
      names.emplace_back(name);
    }
    data::Dict& fields = interfaces.get(name).as_dict();
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    const data::Dict address = family == AF_INET ? describe_ipv4(*entry) : describe_ipv6(*entry);
    if (family == AF_INET && !fields.contains("ipv4")) {
      fields.set("ipv4", address);
    } else {
      append_to(fields, family == AF_INET ? "ipv4_secondaries" : "ipv6", address);
    }
    const std::string text = address.get("address").as_string();
    if (text.starts_with("127.") || text == "::1") continue;
    append_to(facts, family == AF_INET ? "all_ipv4_addresses" : "all_ipv6_addresses", text);
  }

  facts.update({{"interfaces", names},
                {"default_ipv4", describe_default(default_ipv4_route(), interfaces, "ipv4")},
                {"default_ipv6", describe_default(default_ipv6_route(), interfaces, "ipv6")}});
  for (const auto& [name, fields] : interfaces) {
    std::string key = name.as_string();
    std::ranges::replace(key, '-', '_');
    facts.set(std::move(key), fields);
  }
}

void gather_dns(Context& /*context*/, data::Dict& facts) {
  data::Dict dns;
  for (const std::string& line : bare_lines(read_if_possible("/etc/resolv.conf"))) {
    std::vector<std::string> words = words_of(line.substr(0, line.find_first_of("#;")));
    if (words.size() < 2) continue;
    const std::string keyword = words.front();
    words.erase(words.begin());
    if (keyword == "nameserver") append_to(dns, "nameservers", words.front());
    if (keyword == "domain") dns.set(keyword, words.front());
    if (keyword == "search" || keyword == "sortlist") dns.set(keyword, list_of(words));
    if (keyword != "options") continue;
    data::Dict options;
    for (const std::string& word : words) {
      const std::vector<std::string> parts = split(word, ':');
      options.set(parts[0], parts.size() > 1 ? data::Value(parts[1]) : data::Value(true));
    }
    dns.set(keyword, std::move(options));
  }
  facts.set("dns", std::move(dns));
}

}  // namespace drover::modules
