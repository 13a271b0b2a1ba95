#include "agent/system/interfaces.hpp"

#include <arpa/inet.h>
#include <fmt/ranges.h>
#include <ifaddrs.h>
#include <linux/if_packet.h>
#include <net/if.h>

#include <bit>
#include <span>

namespace drover::agent {
namespace {

struct Subnet {
  std::string interface;
  bool is_loopback = false;
  in_addr_t address = 0;
  in_addr_t mask = 0;
};

struct Network {
  std::vector<Subnet> subnets;
  std::map<std::string, std::string> mac_addresses;
};

in_addr_t ipv4_in(const sockaddr* address) {
  return reinterpret_cast<const sockaddr_in*>(address)->sin_addr.s_addr;
}

std::string ipv4_text(in_addr_t address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET, &address, text.data(), text.size());
}

Network read_network() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw errno_error("list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);

  Network network;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr == nullptr ? AF_UNSPEC : entry->ifa_addr->sa_family;
    if (family == AF_INET) {
      network.subnets.push_back({entry->ifa_name, (entry->ifa_flags & IFF_LOOPBACK) != 0,
                                 ipv4_in(entry->ifa_addr), ipv4_in(entry->ifa_netmask)});
    } else if (family == AF_PACKET) {
      const auto* link = reinterpret_cast<const sockaddr_ll*>(entry->ifa_addr);
      const std::span<const unsigned char> bytes(link->sll_addr);
      network.mac_addresses[entry->ifa_name] = fmt::format(
          "{:02x}",
          fmt::join(bytes.first(std::min<std::size_t>(link->sll_halen, bytes.size())), ":"));
    }
  }
  return network;
}

}  // namespace

std::vector<std::string> machine_addresses() {
  std::vector<std::string> addresses;
  for (const Subnet& subnet : read_network().subnets) {
    if (!subnet.is_loopback) addresses.push_back(ipv4_text(subnet.address));
  }
  return addresses;
}

Interface interface_holding(const std::string& address) {
  in_addr_t wanted = 0;
  if (inet_pton(AF_INET, address.c_str(), &wanted) != 1) return {};
  Network network = read_network();
  for (const Subnet& subnet : network.subnets) {
    if ((subnet.address & subnet.mask) != (wanted & subnet.mask)) continue;
    return {subnet.interface, network.mac_addresses[subnet.interface],
            fmt::format("{}/{}", ipv4_text(wanted & subnet.mask), std::popcount(subnet.mask))};
  }
  return {};
}

}  // namespace drover::agent
