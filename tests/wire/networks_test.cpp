#include "wire/networks.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/expect.hpp"

namespace drover::wire {
namespace {

std::string dotted(std::uint32_t address) {
  return fmt::format("{}.{}.{}.{}", address >> 24U, (address >> 16U) & 255U, (address >> 8U) & 255U,
                     address & 255U);
}

TEST(Networks, AreReadInEveryFormAndWrittenInOne) {
  const std::map<std::string, std::string> forms{{" 10.0.0.0/8 ", "10.0.0.0/8"},
                                                 {"192.0.2.7", "192.0.2.7/32"},
                                                 {"0.0.0.0/0", "0.0.0.0/0"},
                                                 {"2001:DB8:0::/33", "2001:db8::/33"},
                                                 {"::1", "::1/128"}};
  for (const auto& [given, written] : forms) EXPECT_EQ(parse_network(given), written);
}

TEST(Networks, AreRefusedWhenMalformed) {
  for (const char* text : {"", "/8", "10.0.0.0/", "10/8", "10.0.0.0/33", "::/129", "10.0.0.0/-1",
                           "10.0.0.0/8/8", "example.com", "010.0.0.0/8", "0.0.0.0/0 } accept"}) {
    EXPECT_EQ(test::error_of([&] { parse_network(text); }).kind(), ErrorKind::invalid) << text;
  }
  const std::vector<std::string> too_many(most_networks + 1, "10.0.0.0/8");
  EXPECT_EQ(test::error_of([&] { parse_networks(too_many); }).kind(), ErrorKind::limit);
}

TEST(Networks, AnAddressWithALengthIsAmbiguous) {
  EXPECT_EQ(test::error_of([] { parse_network("10.1.2.3/20"); }).hint(),
            "write 10.1.0.0/20 or 10.1.2.3/32");
}

TEST(Networks, HoldNothingOfTheOtherFamily) {
  EXPECT_FALSE(any_holds({"::/0"}, "127.0.0.1"));
  EXPECT_FALSE(any_holds({"0.0.0.0/0"}, "::1"));
  EXPECT_TRUE(any_holds(everywhere(), "::1"));
}

RC_GTEST_PROP(Networks, HoldTheAddressesThatShareTheirFirstBits, (std::uint32_t start)) {
  const int length = *rc::gen::inRange(1, 33);
  const std::uint32_t mask = ~0U << (32 - length);
  const std::uint32_t address = start ^ (1U << *rc::gen::inRange(0, 32));
  const std::string network = parse_network(fmt::format("{}/{}", dotted(start & mask), length));
  RC_ASSERT(any_holds({network}, dotted(address)) == ((address & mask) == (start & mask)));
}

}  // namespace
}  // namespace drover::wire
