#include <gmock/gmock.h>

#include "simulation/onlooker.hpp"
#include "simulation/script/life.hpp"

namespace drover::simulation {
namespace {

Report passing_run(int seed, const Companion& companion = nullptr) {
  Report report = simulate(seed, companion);
  EXPECT_FALSE(report.violation) << join(report.story, "\n") << "\n" << verdict_on(seed, report);
  return report;
}

class SimulatedLife : public testing::TestWithParam<int> {};

TEST_P(SimulatedLife, KeepsEveryPromiseUnderVariedCommandsAndFaults) {
  const Report report = passing_run(GetParam());
  EXPECT_GE(report.accepted_commands.size(), 10);
  EXPECT_GE(std::set(report.faults.begin(), report.faults.end()).size(), 3);
}

// With the tests below, that is a dozen. `./dev test` runs hundreds more, optimised.
INSTANTIATE_TEST_SUITE_P(Seeds, SimulatedLife, testing::Range(2, 11));

TEST(SimulatedSeed, GivesTheSameStoryAgain) {
  const Report first = passing_run(11);
  EXPECT_EQ(digest_of(passing_run(11)), digest_of(first));
  EXPECT_NE(digest_of(Report{}), digest_of(first));
}

class SimulatedEvents : public testing::TestWithParam<int> {};

TEST_P(SimulatedEvents, AlwaysAddUpToTheStatus) {
  // Alone, one that stalls leaves the stream with no reader, so that it starts afresh.
  const bool has_both = GetParam() % 2 == 0;
  Onlooker::Findings eager;
  Onlooker::Findings stalling;
  passing_run(GetParam(), [&](World& world) -> Task<void> {
    Onlooker quick(world, 0s, eager);
    Onlooker slow(world, 10s, stalling);
    co_await async::race(slow.run(), has_both ? quick.run() : async::forever());
  });

  EXPECT_GT(stalling.replay.dropped, 0);
  EXPECT_GT(stalling.comparisons, 0);
  if (!has_both) return;
  EXPECT_GT(eager.comparisons, 50);
  EXPECT_GT(eager.replay.counts[test::Replay::Type::hook], 0);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SimulatedEvents, testing::Range(0, 2));

}  // namespace
}  // namespace drover::simulation
