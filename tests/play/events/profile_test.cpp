#include "play/events/profile.hpp"

#include <gmock/gmock.h>

namespace drover::play {
namespace {

using namespace std::chrono_literals;

class Profiling : public testing::Test {
 protected:
  inline static Profiler::Instant now;
  Profiler profiler{[] { return now; }};
  TaskLabel install{.name = "web : install", .action = "apt", .role = "web"};
  TaskLabel greet{.name = "greet", .action = "debug"};
};

TEST_F(Profiling, OneHostsPartsAddUpToTheRun) {
  now += 1s;
  {
    TaskTimer timer(profiler, install, "a");
    now += 2s;
    const Spending spending(&timer, Cost::connecting);
    now += 4s;
    spending.turn_to(Cost::round_trips);
    now += 32s;
    timer.take_from_round_trips(Cost::tools, 24s);
  }
  profiler.add_plugin_time(1s);
  const Profile profile = profiler.profile();
  EXPECT_EQ(profile.length, 39s);
  EXPECT_EQ(profile.split.sum(), 39s);
  EXPECT_EQ(profile.split[Cost::control_node], 2s);
  EXPECT_EQ(profile.split[Cost::python], 1s);
  EXPECT_EQ(profile.split[Cost::connecting], 4s);
  EXPECT_EQ(profile.split[Cost::round_trips], 8s);
  EXPECT_EQ(profile.split[Cost::tools], 24s);
}

TEST_F(Profiling, HostsThatWorkAtOnceCountOnceInATasksLength) {
  {
    const TaskTimer timer(profiler, greet, "a");
    now += 1s;
  }
  {
    const TaskTimer slow(profiler, install, "b");
    now += 2s;
    const TaskTimer quick(profiler, install, "a");
    now += 3s;
  }
  const Profile profile = profiler.profile();
  ASSERT_EQ(profile.tasks.size(), 2);
  EXPECT_EQ(profile.tasks[0].name, "web : install");
  EXPECT_EQ(profile.tasks[0].length, 5s);
  EXPECT_EQ(profile.tasks[0].split.sum(), 8s);
  ASSERT_EQ(profile.roles.size(), 1);
  EXPECT_EQ(profile.roles[0].length, 5s);
  EXPECT_EQ(profile.hosts.at(0).name, "b");
  EXPECT_EQ(profile.hosts.at(1).length, 4s);
}

TEST_F(Profiling, PythonsTimeIsTheTasksThatWaitedForIt) {
  {
    TaskTimer away(profiler, greet, "b");
    away.turn_to(Cost::round_trips);
    TaskTimer timer(profiler, install, "a");
    now += 3s;
    profiler.add_plugin_time(2s);
    const Spending in_action(&timer, Cost::python);
    {
      const Spending on_host(&timer, Cost::round_trips);
      now += 4s;
    }
    now += 8s;
  }
  const Profile profile = profiler.profile();
  EXPECT_EQ(profile.roles.at(0).split[Cost::python], 10s);
  EXPECT_EQ(profile.split[Cost::python], 10s);
  EXPECT_EQ(profile.split[Cost::control_node], 1s);
  EXPECT_EQ(profile.split[Cost::round_trips], 19s);
}

TEST_F(Profiling, AHostCannotClaimMoreThanTheRoundTripTook) {
  {
    TaskTimer timer(profiler, install, "a");
    timer.turn_to(Cost::round_trips);
    now += 1s;
    timer.take_from_round_trips(Cost::native_modules, -5s);
    timer.take_from_round_trips(Cost::tools, Elapsed::max());
  }
  EXPECT_EQ(profiler.profile().split[Cost::tools], 1s);
  EXPECT_EQ(profiler.profile().split.sum(), 1s);
}

}  // namespace
}  // namespace drover::play
