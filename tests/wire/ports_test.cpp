#include "wire/ports.hpp"

#include "support/expect.hpp"

namespace drover::wire {
namespace {

TEST(PortRanges, AreReadInEveryFormAndWrittenInOne) {
  const std::map<std::string, std::string> forms{{"80", "80/tcp"},
                                                 {"80/TCP", "80/tcp"},
                                                 {"53-53/udp", "53/udp"},
                                                 {"ICMP", "icmp"},
                                                 {"1-65535", "1-65535/tcp"}};
  for (const auto& [given, written] : forms) {
    EXPECT_EQ(to_string(parse_port_range(given)), written);
    EXPECT_EQ(parse_port_range(written), parse_port_range(given));
  }
}

TEST(PortRanges, AreRefusedWhenMalformed) {
  for (const char* text : {"", "0", "65536", "90-80", "80-", "-80", "1-2-3", "80/", "80/sctp",
                           "80/icmp", "80/tcp/tcp", "tcp", "4294967376"}) {
    EXPECT_EQ(test::error_of([&] { parse_port_range(text); }).kind(), ErrorKind::invalid) << text;
  }
}

TEST(PortRanges, OverlapWhenTheyShareAPortOfOneProtocol) {
  const PortRange range = parse_port_range("80-90");
  EXPECT_TRUE(overlap(range, parse_port_range("90-99")));
  EXPECT_TRUE(overlap(range, parse_port_range("1-80")));
  EXPECT_FALSE(overlap(range, parse_port_range("91")));
  EXPECT_FALSE(overlap(range, parse_port_range("80/udp")));
}

}  // namespace
}  // namespace drover::wire
