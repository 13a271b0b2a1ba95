#include "async/broadcaster.hpp"

#include <rapidcheck.h>

#include <list>
#include <numeric>

#include "async/scenario.hpp"
#include "async/worker.hpp"

namespace drover::async {
namespace {

using Numbers = std::vector<int>;
using NumberCaster = Broadcaster<int>;

Numbers drain(NumberCaster::Reader& reader) {
  Numbers numbers;
  while (const auto number = reader.try_next()) numbers.push_back(*number);
  return numbers;
}

Numbers counting(int from, int end) {
  Numbers numbers(end - from);
  std::iota(numbers.begin(), numbers.end(), from);
  return numbers;
}

/// Sends 0, 1, 2... until one is dropped, and returns how many were taken.
int fill(NumberCaster& broadcaster) {
  int taken = 0;
  while (broadcaster.try_send(taken)) ++taken;
  return taken;
}

using Broadcast = Scenario;

TEST_F(Broadcast, GivesEveryReaderEveryEventInOrder) {
  NumberCaster broadcaster(2, WhenFull::wait);
  const auto read = [&](NumberCaster::Reader reader, Duration pause) -> Task<void> {
    for (const int expected : counting(0, 100)) {
      EXPECT_EQ(co_await reader.next(), expected);
      co_await clock.sleep(pause);
    }
  };
  const auto send = [&]() -> Task<void> {
    for (const int number : counting(0, 100)) co_await broadcaster.send(number);
  };
  run(together(read(broadcaster.join(), 0s), read(broadcaster.join(), 1s), send()));
}

TEST_F(Broadcast, HoldsTwentyFiveIncomingOrAsManyAsAReader) {
  NumberCaster usual(3, WhenFull::wait);
  const auto stalled = usual.join();
  EXPECT_EQ(fill(usual), 3 + 25);

  NumberCaster long_form(40, WhenFull::wait, Incoming::long_queue);
  auto reader = long_form.join();
  EXPECT_EQ(fill(long_form), 40 + 40);
  EXPECT_EQ(drain(reader), counting(0, 80));
}

TEST_F(Broadcast, DropsTheNewestForAFullReaderOnlyAndCounts) {
  NumberCaster broadcaster(2, WhenFull::drop);
  auto slow = broadcaster.join();
  auto quick = broadcaster.join();
  for (const int number : counting(0, 50)) {
    EXPECT_TRUE(broadcaster.try_send(number));
    EXPECT_EQ(quick.try_next(), number);
  }
  EXPECT_EQ(drain(slow), (Numbers{0, 1}));
  EXPECT_EQ(slow.take_dropped(), 48);
  EXPECT_EQ(slow.take_dropped(), 0);
  EXPECT_EQ(quick.take_dropped(), 0);
}

TEST_F(Broadcast, HidesFromANewReaderWhatWasStillQueued) {
  NumberCaster broadcaster(1, WhenFull::wait);
  auto early = broadcaster.join();
  for (const int number : {0, 1, 2}) broadcaster.try_send(number);
  auto late = broadcaster.join();
  broadcaster.try_send(3);
  EXPECT_EQ(drain(early), counting(0, 4));
  EXPECT_EQ(drain(late), Numbers{3});
}

TEST_F(Broadcast, FitsAPrefixLongerThanTheQueue) {
  NumberCaster broadcaster(1, WhenFull::drop);
  auto reader = broadcaster.join(counting(0, 5));
  broadcaster.try_send(5);
  EXPECT_EQ(drain(reader), counting(0, 6));
}

TEST_F(Broadcast, LetsWaitingSendersGoInOrder) {
  NumberCaster broadcaster(1, WhenFull::wait);
  auto reader = broadcaster.join();
  const int taken = fill(broadcaster);
  const auto read_later = [&]() -> Task<void> {
    co_await clock.sleep(1s);
    for (const int expected : counting(0, taken + 3)) EXPECT_EQ(co_await reader.next(), expected);
  };
  run(together(broadcaster.send(taken), broadcaster.send(taken + 1), broadcaster.send(taken + 2),
               read_later()));
}

TEST_F(Broadcast, GivesAReaderTheEventsOfAllWaitingSendersAtOnce) {
  NumberCaster broadcaster(1, WhenFull::wait);
  auto reader = broadcaster.join();
  const int taken = fill(broadcaster);
  const auto read_later = [&]() -> Task<void> {
    co_await clock.sleep(1s);
    EXPECT_EQ(drain(reader), counting(0, taken + 2));
  };
  run(together(broadcaster.send(taken), broadcaster.send(taken + 1), read_later()));
}

TEST_F(Broadcast, ForgetsTheEventOfASenderThatGaveUp) {
  NumberCaster broadcaster(1, WhenFull::wait);
  auto reader = broadcaster.join();
  const int taken = fill(broadcaster);
  const auto give_up_and_read = [&]() -> Task<void> {
    co_await race(broadcaster.send(-1), clock.sleep(1s));
    EXPECT_EQ(drain(reader), counting(0, taken + 1));
  };
  run(together(give_up_and_read(), broadcaster.send(taken)));
}

TEST_F(Broadcast, IsFreedByStoppingTheReaderThatItWaitsFor) {
  NumberCaster broadcaster(1, WhenFull::wait);
  auto stalled = broadcaster.join();
  fill(broadcaster);
  auto other = broadcaster.join();
  const auto stop_later = [&]() -> Task<void> {
    co_await clock.sleep(1s);
    EXPECT_FALSE(other.ready());
    stalled.stop();
    stalled.stop();
  };
  run(together(broadcaster.send(99), stop_later()));
  EXPECT_EQ(drain(other), Numbers{99});
  EXPECT_TRUE(stalled.ended());
}

TEST_F(Broadcast, IsFreedWhenAReaderGoes) {
  NumberCaster broadcaster(1, WhenFull::wait);
  {
    const auto stalled = broadcaster.join();
    fill(broadcaster);
  }
  EXPECT_TRUE(broadcaster.try_send(0));
}

TEST_F(Broadcast, ShutsDownWithWhatFitsStillReadable) {
  NumberCaster broadcaster(2, WhenFull::wait);
  auto full = broadcaster.join();
  auto roomy = broadcaster.join(counting(-9, 0));
  drain(roomy);
  for (const int number : counting(0, 5)) broadcaster.try_send(number);
  broadcaster.shutdown();
  broadcaster.shutdown();

  EXPECT_EQ(drain(roomy), counting(0, 5));
  EXPECT_EQ(drain(full), (Numbers{0, 1}));
  EXPECT_EQ(full.take_dropped(), 3);
  EXPECT_EQ(loop.run(full.next()), std::nullopt);
}

TEST_F(Broadcast, FailsCallsAfterShutdown) {
  NumberCaster broadcaster(1, WhenFull::wait);
  broadcaster.shutdown();
  EXPECT_EQ(test::error_of([&] { broadcaster.join(); }).kind(), ErrorKind::refused);
  EXPECT_EQ(test::error_of([&] { broadcaster.try_send(1); }).kind(), ErrorKind::refused);
  EXPECT_EQ(failure_of(broadcaster.send(1)).kind(), ErrorKind::refused);
}

TEST_F(Broadcast, WakesWaitingSendersAndReadersAtShutdown) {
  NumberCaster broadcaster(1, WhenFull::wait);
  const auto stalled = broadcaster.join();
  fill(broadcaster);
  auto idle = broadcaster.join();
  const auto send = [&]() -> Task<void> {
    EXPECT_EQ((co_await test::error_of(broadcaster.send(99))).kind(), ErrorKind::refused);
  };
  const auto read = [&]() -> Task<void> { EXPECT_EQ(co_await idle.next(), std::nullopt); };
  const auto shut_down = [&]() -> Task<void> {
    co_await clock.sleep(1s);
    broadcaster.shutdown();
  };
  run(together(send(), send(), read(), shut_down()));
}

TEST_F(Broadcast, LetsAReaderOutliveIt) {
  auto broadcaster = std::make_unique<NumberCaster>(5, WhenFull::wait);
  auto reader = broadcaster->join();
  broadcaster->try_send(7);
  broadcaster.reset();
  EXPECT_EQ(drain(reader), Numbers{7});
}

/// A reader, and what it must account for.
struct Audited {
  NumberCaster::Reader reader;
  int first_owed = 0;
  Numbers seen;
};

TEST_F(Broadcast, AccountsForEveryEventUnderAnySchedule) {
  EXPECT_TRUE(rc::check([](bool waits, std::uint8_t size, const std::vector<std::uint8_t>& steps) {
    NumberCaster broadcaster(1 + size % 4, waits ? WhenFull::wait : WhenFull::drop,
                             Incoming::long_queue);
    std::list<Audited> readers;
    int sent = 0;
    for (const std::uint8_t step : steps) {
      const int action = step % 16;
      if (action < 7) {
        const bool taken = broadcaster.try_send(sent);
        RC_ASSERT(taken || waits);
        if (taken) ++sent;
      } else if (action < 9 || readers.empty()) {
        readers.push_back({.reader = broadcaster.join(), .first_owed = sent});
      } else if (const auto chosen = std::next(readers.begin(), step / 16 % std::ssize(readers));
                 action == 9) {
        readers.erase(chosen);
      } else if (const auto number = chosen->reader.try_next()) {
        chosen->seen.push_back(*number);
      }
    }
    for (const Audited& audited : readers) {
      const int end = audited.first_owed + static_cast<int>(audited.seen.size());
      if (waits) RC_ASSERT(audited.seen == counting(audited.first_owed, end));
    }

    broadcaster.shutdown();
    for (auto& [reader, first_owed, seen] : readers) {
      for (const int number : drain(reader)) seen.push_back(number);
      const Numbers owed = counting(first_owed, sent);
      RC_ASSERT(std::ranges::is_sorted(seen));
      RC_ASSERT(std::ranges::includes(owed, seen));
      RC_ASSERT(seen.size() + reader.take_dropped() == owed.size());
    }
  }));
}

}  // namespace
}  // namespace drover::async
