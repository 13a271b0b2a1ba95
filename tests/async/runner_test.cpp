#include "async/runner.hpp"

#include "async/scenario.hpp"

namespace drover::async {
namespace {

class Runners : public Scenario {
 protected:
  Runner runner{clock, {.first = 1s, .longest = 4s}, [this](const auto& name, const Error& error) {
                  events.push_back(fmt::format("{} {} at {}", name, error.message(),
                                               format_duration(clock.elapsed())));
                }};
};

TEST_F(Runners, RestartWithBackOffAndLeaveOthersAlone) {
  runner.start("flaky", [&] { return fail("broke", 0s); });
  runner.start("steady", [&] { return work("steady", 1h); });
  run(runner.run(clock.sleep(12s)));
  EXPECT_EQ(events, (Events{"flaky broke at 0s", "flaky broke at 1s", "flaky broke at 3s",
                            "flaky broke at 7s", "flaky broke at 11s", "steady cancelled"}));
}

TEST_F(Runners, ForgetOldFailuresOfAWorkerThatHeldUp) {
  int starts = 0;
  runner.start("w", [&] { return fail("broke", ++starts == 3 ? 10s : 0s); });
  run(runner.run(clock.sleep(15s)));
  EXPECT_EQ(events, (Events{"w broke at 0s", "w broke at 1s", "w broke at 13s", "w broke at 14s"}));
}

TEST_F(Runners, RunOneWorkerOfANameAndLetItFinish) {
  const auto body = [&]() -> Task<void> {
    runner.start("w", [&] { return work("first", 1s); });
    runner.start("w", [&] { return work("duplicate", 1s); });
    EXPECT_TRUE(runner.is_running("w"));
    co_await clock.sleep(1min);
    EXPECT_FALSE(runner.is_running("w"));
    runner.start("w", [&] { return work("second", 1s); });
    co_await clock.sleep(1min);
  };
  run(runner.run(body()));
  EXPECT_EQ(events, (Events{"first done", "second done"}));
}

TEST_F(Runners, StopAWorkerInAnyState) {
  const auto body = [&]() -> Task<void> {
    runner.start("busy", [&] { return work("busy", 1h); });
    runner.start("resting", [&] { return fail("broke", 0s); });
    co_await clock.sleep(500ms);
    runner.start("unborn", [&] { return work("unborn", 1h); });
    for (const char* name : {"unborn", "busy", "resting", "unknown"}) {
      co_await runner.stop(name);
      EXPECT_FALSE(runner.is_running(name));
    }
    events.emplace_back("stopped");
    co_await clock.sleep(1min);
  };
  run(runner.run(body()));
  EXPECT_EQ(events, (Events{"resting broke at 0s", "busy cancelled", "stopped"}));
}

TEST_F(Runners, EndWhenAWorkerSaysToTerminate) {
  runner.start("other", [&] { return work("other", 1h); });
  runner.start("machiner", [&] { return fail("dead", 1s, ErrorKind::terminate); });
  EXPECT_EQ(failure_of(runner.run(forever())).kind(), ErrorKind::terminate);
  EXPECT_EQ(events, Events{"other cancelled"});
}

TEST_F(Runners, HaveNoWorkersOnceEnded) {
  runner.start("cancelled", [] { return forever(); });
  run(runner.run(clock.sleep(1s)));
  runner.start("too late", [] { return forever(); });
  for (const char* name : {"cancelled", "too late"}) {
    EXPECT_FALSE(runner.is_running(name)) << name;
    EXPECT_NO_THROW(run(runner.stop(name))) << name;
  }
}

}  // namespace
}  // namespace drover::async
