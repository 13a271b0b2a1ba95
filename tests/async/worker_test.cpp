#include "async/worker.hpp"

#include "async/descriptors.hpp"
#include "async/scenario.hpp"

namespace drover::async {
namespace {

using testing::UnorderedElementsAre;
using Workers = Scenario;

TEST_F(Workers, EndTheirChildrenWhenTheBodyEnds) {
  Worker worker;
  worker.spawn(work("quick", 1s));
  worker.spawn(work("slow", 1h));
  run(worker.run(work("body", 2s)));
  EXPECT_EQ(events, (Events{"quick done", "body done", "slow cancelled"}));
  EXPECT_EQ(worker.child_count(), 0);
}

TEST_F(Workers, EndWithTheFirstError) {
  const auto fail_when_cancelled = []() -> Task<void> {
    try {
      co_await forever();
    } catch (...) {
      throw Error(ErrorKind::failed, "second");
    }
  };
  Worker worker;
  worker.spawn(fail_when_cancelled());
  worker.spawn(fail("first", 1s));
  EXPECT_EQ(failure_of(worker.run(work("body", 1h))).message(), "first");
  EXPECT_EQ(events, Events{"body cancelled"});
}

TEST_F(Workers, StopWithoutAnErrorAndStartNothingAfterwards) {
  Worker worker;
  const auto body = [&]() -> Task<void> {
    worker.spawn(work("too late", 1s));
    worker.stop();
    worker.stop();
    worker.spawn(work("later still", 1s));
    co_await work("body", 1h);
  };
  run(worker.run(body()));
  EXPECT_EQ(events, Events{"body cancelled"});
}

TEST_F(Workers, RunNothingIfStoppedFirst) {
  Worker worker;
  worker.spawn(work("child", 1s));
  worker.stop();
  run(worker.run(work("body", 1s)));
  EXPECT_EQ(events, Events{});
}

TEST_F(Workers, PassCancellationDownEveryLevel) {
  const auto nest = [&]() -> Task<void> {
    co_await together(work("a", 1h), together(work("b", 1h), work("c", 1h)));
    events.emplace_back("went on");
  };
  run(race(nest(), clock.sleep(1s)));
  EXPECT_THAT(events, UnorderedElementsAre("a cancelled", "b cancelled", "c cancelled"));
}

TEST_F(Workers, WaitForAChildThatCannotBeCancelled) {
  std::atomic<bool> may_end = false;
  bool ended = false;
  const auto release_when_cancelled = [&]() -> Task<void> {
    try {
      co_await forever();
    } catch (...) {
      may_end = true;
      may_end.notify_one();
    }
  };
  Worker worker;
  worker.spawn(off_loop([&] {
    may_end.wait(false);
    ended = true;
  }));
  worker.spawn(release_when_cancelled());
  loop.run(worker.run(yield()));
  EXPECT_TRUE(ended);
}

TEST_F(Workers, DestroyAChildsArgumentsBeforeReturning) {
  const auto token = std::make_shared<int>();
  const auto hold = [](std::shared_ptr<int>) -> Task<void> { co_await forever(); };
  const auto check = [&]() -> Task<void> {
    co_await race(hold(token), clock.sleep(1s));
    EXPECT_EQ(token.use_count(), 1);
  };
  run(check());
}

TEST_F(Workers, ReportAChildThatEndsForNoReason) {
  auto signal = std::make_unique<Signal>();
  const auto destroy = [&]() -> Task<void> {
    co_await settle();
    signal.reset();
  };
  EXPECT_EQ(failure_of(together(signal->wait(), destroy())).kind(), ErrorKind::internal);
}

TEST_F(Workers, RunAllSideBySide) {
  run(together(work("b", 2s), work("a", 1s)));
  run(run_all({}));
  EXPECT_EQ(events, (Events{"a done", "b done"}));
  EXPECT_EQ(clock.elapsed(), 2s);
}

TEST_F(Workers, RaceUntilEitherEndsOrFails) {
  run(race(work("a", 1s), work("b", 2s)));
  run(race(work("c", 2s), work("d", 1s)));
  EXPECT_EQ(failure_of(race(work("e", 2s), fail("broken", 1s))).message(), "broken");
  EXPECT_EQ(events, (Events{"a done", "b cancelled", "d done", "c cancelled", "e cancelled"}));
}

using Within = Scenario;

TEST_F(Within, SaysWhetherTheTaskFinished) {
  const auto check = [&]() -> Task<void> {
    EXPECT_TRUE(co_await within(clock, 2s, work("a", 1s)));
    EXPECT_FALSE(co_await within(clock, 2s, work("b", 1h)));
  };
  run(check());
  EXPECT_EQ(events, (Events{"a done", "b cancelled"}));
  EXPECT_EQ(clock.elapsed(), 3s);
}

/// A clock whose sleepers all wake when the test says so.
struct TriggeredClock final : Clock {
  Duration elapsed() const override { return 0s; }
  Timestamp now() const override { return 0; }
  Task<void> sleep(Duration) override { return alarm.wait(); }

  Signal alarm;
};

TEST_F(Within, LosesNoResultThatComesWithTheLimit) {
  for (int lead = 0; lead < 6; ++lead) {
    TriggeredClock limit;
    Signal arrived;
    std::optional<int> mailbox;
    std::optional<int> result;
    const auto take = [&]() -> Task<int> {
      while (!mailbox) co_await arrived.wait();
      co_return *std::exchange(mailbox, std::nullopt);
    };
    const auto receive = [&]() -> Task<void> { result = co_await within(limit, 1s, take()); };
    const auto deliver = [&]() -> Task<void> {
      co_await settle();
      limit.alarm.notify();
      for (int turn = 0; turn < lead; ++turn) co_await yield();
      mailbox = 7;
      arrived.notify();
    };
    run(together(receive(), deliver()));
    EXPECT_NE(result.has_value(), mailbox.has_value()) << lead;
    EXPECT_TRUE(result || lead > 0);
  }
}

TEST_F(Within, DoesNotMistakeCancellationForTheLimit) {
  const auto limited = [&]() -> Task<void> {
    co_await attempt(within(clock, 1h, work("inner", 2h)));
    events.emplace_back("went on");
  };
  run(race(limited(), clock.sleep(1s)));
  EXPECT_EQ(events, Events{"inner cancelled"});
}

TEST_F(Within, WorksOnTheRealClock) {
  SystemClock real;
  EXPECT_FALSE(loop.run(within(real, 1ms, forever())));
  EXPECT_TRUE(loop.run(within(real, 1h, real.sleep(1ms))));
}

TEST_F(Within, AWaitForASignalEndsWithItsConditionOrItsLimit) {
  SystemClock real;
  const auto signal = std::make_shared<Signal>();
  int notifications = 0;
  const auto keep_notifying = [&]() -> Task<void> {
    for (;;) {
      co_await yield();
      ++notifications;
      signal->notify();
    }
  };
  loop.run(race(real.wait_for(signal, 1h, [&] { return notifications >= 10; }), keep_notifying()));
  EXPECT_GE(notifications, 10);

  const Duration began = real.elapsed();
  loop.run(real.wait_for(signal, 5ms, [] { return false; }));
  EXPECT_GE(real.elapsed() - began, 5ms);
}

}  // namespace
}  // namespace drover::async
