// The providers' pure rules.

#include <rapidcheck.h>

#include "provider/hosted/loopback.hpp"
#include "provider/local/forwards.hpp"
#include "provider/local/identity_layer.hpp"
#include "provider/local/subnet.hpp"
#include "support/expect.hpp"

namespace drover::provider {
namespace {

TEST(PrivateAddress, GoesByTheMachinesNumber) {
  EXPECT_EQ(choose_private_address(0, {}), "10.213.1.1");
  EXPECT_EQ(choose_private_address(250, {}), "10.213.2.1");
  EXPECT_EQ(choose_private_address(62499, {"10.213.250.250"}), "10.213.1.1");
}

TEST(PrivateAddress, IsNeverGivenTwiceAndNorIsItsHardwareAddress) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& machines, std::uint32_t first) {
    std::set<std::string> taken = {gateway_address, resolver_address};
    std::set<std::string> hardware;
    for (const long long machine : machines) {
      const std::string address = choose_private_address(first + machine, taken);
      RC_ASSERT(taken.insert(address).second);
      RC_ASSERT(hardware.insert(hardware_address_for(address)).second);
    }
  }));
}

TEST(ControllerFromMachines, IsTheGatewayForTheHostsOwnLoopback) {
  EXPECT_EQ(controller_from_machines("127.0.0.1:17070"), "10.213.0.2:17070");
  EXPECT_EQ(controller_from_machines("0.0.0.0:17070"), "10.213.0.2:17070");
  EXPECT_EQ(controller_from_machines("192.0.2.7:17070"), "192.0.2.7:17070");
  for (const char* address : {"127.0.0.2:17070", "[::1]:17070"}) {
    EXPECT_EQ(test::error_of([&] { controller_from_machines(address); }).kind(),
              ErrorKind::not_supported);
  }
}

TEST(SinglePorts, HoldExactlyThePortsOfSomeRange) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<std::uint8_t, std::uint8_t, bool>>& given) {
    wire::Ports ranges = {{0, 0, wire::Protocol::icmp}};
    for (const auto& [from, more, udp] : given) {
      ranges.insert(
          {1 + from, 1 + from + more % 8, udp ? wire::Protocol::udp : wire::Protocol::tcp});
    }
    const wire::Ports ports = single_ports(ranges);
    const int number = *rc::gen::inRange(0, 270);
    for (const auto protocol : {wire::Protocol::tcp, wire::Protocol::udp}) {
      const wire::PortRange port{number, number, protocol};
      RC_ASSERT(ports.contains(port) == std::ranges::any_of(ranges, [&](const auto& range) {
                  return overlap(range, port);
                }));
    }
  }));
}

TEST(SinglePorts, RefusesMoreThanTheLimit) {
  EXPECT_EQ(single_ports({{1, 4000}}).size(), 4000U);
  EXPECT_EQ(test::error_of([] { single_ports({{1, 4001}}); }).kind(), ErrorKind::limit);
}

TEST(ResolverConfig, KeepsTheHostsSearchAndReplacesItsServers) {
  EXPECT_EQ(resolver_config("# stub\nnameserver 127.0.0.53\noptions edns0\r\nsearch lan"),
            "nameserver 10.213.0.3\noptions edns0\nsearch lan\n");
}

/// Gives these draws, in order.
class LoadedDice final : public Random {
 public:
  explicit LoadedDice(std::vector<std::string> draws) : draws_(std::move(draws)) {}
  std::string bytes(std::size_t /*count*/) override { return draws_.at(next_++); }

 private:
  std::vector<std::string> draws_;
  std::size_t next_ = 0;
};

TEST(LoopbackAddress, PassesOverReservedAndClaimedOnes) {
  const Descriptor claim = claim_loopback_address("127.99.1.1");
  LoadedDice dice({"\x01\x01\x01", "\x63\x01\xff", "\x63\x01\x01", "\x63\x01\x02"});
  EXPECT_EQ(free_loopback_address(dice), "127.99.1.2");
}

}  // namespace
}  // namespace drover::provider
