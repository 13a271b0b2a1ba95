#include "controller/upgrades/upgrade.hpp"

#include <gmock/gmock.h>

namespace drover::controller {
namespace {

TEST(Upgrade, GivesOneTurnForEachProcessorAndMoreOnceThatHasWorked) {
  Upgrade upgrade;
  EXPECT_FALSE(upgrade.succeed("100"));  // A new machine proves nothing of an upgrade.
  EXPECT_TRUE(upgrade.take_turn("0", "x86_64"));
  EXPECT_TRUE(upgrade.take_turn("0", "x86_64"));
  EXPECT_FALSE(upgrade.take_turn("1", "x86_64"));
  EXPECT_TRUE(upgrade.take_turn("50", "aarch64"));
  EXPECT_THAT(upgrade.note(), testing::HasSubstr("machine 0, 50"));

  EXPECT_TRUE(upgrade.succeed("0"));
  EXPECT_FALSE(upgrade.take_turn("51", "aarch64"));
  for (std::size_t machine = 1; machine < 20; ++machine) {
    EXPECT_EQ(upgrade.take_turn(std::to_string(machine), "x86_64"),
              machine < Upgrade::most_at_a_time);
  }
}

TEST(Upgrade, HaltsAtAFailureUntilThatMachineIsGone) {
  Upgrade upgrade;
  upgrade.take_turn("0", "x86_64");
  upgrade.fail("0", "its disk is full");
  EXPECT_FALSE(upgrade.take_turn("0", "x86_64"));
  EXPECT_FALSE(upgrade.take_turn("1", "x86_64"));
  EXPECT_THAT(upgrade.note(), testing::ContainsRegex("halted.*machine 0.*its disk is full"));

  upgrade.forget("0");
  EXPECT_EQ(upgrade.note(), "");
  EXPECT_TRUE(upgrade.take_turn("1", "x86_64"));
  EXPECT_FALSE(upgrade.take_turn("2", "x86_64"));
}

}  // namespace
}  // namespace drover::controller
