// Signals, semaphores and descriptors: what a task waits on.

#include <fcntl.h>

#include <csignal>

#include "async/descriptors.hpp"
#include "async/scenario.hpp"
#include "async/semaphore.hpp"
#include "base/process.hpp"

namespace drover::async {
namespace {

class Signals : public Scenario {
 protected:
  Task<void> note_wake(std::string name) {
    co_await signal.wait();
    events.push_back(name);
  }

  Signal signal;
};

TEST_F(Signals, WakeThoseWhoWaitNowLaterAndInOrder) {
  signal.notify();
  const auto wake = [&]() -> Task<void> {
    co_await settle();
    signal.notify();
    signal.notify();
    events.emplace_back("notified");
  };
  run(together(note_wake("a"), note_wake("b"), wake()));
  EXPECT_EQ(events, (Events{"notified", "a", "b"}));
}

TEST_F(Signals, ForgetACancelledWaiter) {
  const auto cancel_then_wake = [&]() -> Task<void> {
    co_await within(clock, 1s, note_wake("cancelled"));
    signal.notify();
  };
  run(together(note_wake("patient"), cancel_then_wake()));
  EXPECT_EQ(events, Events{"patient"});
}

class Semaphores : public Scenario {
 protected:
  Task<void> hold(std::string name, Duration duration) {
    const Semaphore::Permit permit = co_await semaphore.acquire();
    events.push_back(fmt::format("{} at {}", name, format_duration(clock.elapsed())));
    co_await clock.sleep(duration);
  }

  Semaphore semaphore{2};
};

TEST_F(Semaphores, LetSoManyThroughInOrder) {
  run(together(hold("a", 5s), hold("b", 1s), hold("c", 1s), hold("d", 1s)));
  EXPECT_EQ(events, (Events{"a at 0s", "b at 0s", "c at 1s", "d at 2s"}));
}

TEST_F(Semaphores, LoseNoPlaceWheneverAWaiterIsCancelled) {
  for (int turns = 0; turns < 5; ++turns) {
    const auto cancel_around_the_grant = [&]() -> Task<void> {
      const Semaphore::Permit first = co_await semaphore.acquire();
      Semaphore::Permit second = co_await semaphore.acquire();
      Worker waiter;
      const auto cancel_and_release = [&]() -> Task<void> {
        co_await settle();
        waiter.stop();
        for (int turn = 0; turn < turns; ++turn) co_await yield();
        second.reset();
      };
      co_await together(waiter.run(hold("waiter", 1h)), cancel_and_release());
    };
    run(cancel_around_the_grant());
    const Duration start = clock.elapsed();
    run(together(hold("a", 1s), hold("b", 1s), hold("c", 1s)));
    EXPECT_EQ(clock.elapsed() - start, 2s) << turns;
  }
}

using Descriptors = Scenario;

TEST_F(Descriptors, SendMoreThanAPipeHolds) {
  const Pipe pipe = make_pipe();
  const std::string sent(1'000'000, 'x');
  std::string received;
  const auto receive = [&]() -> Task<void> {
    while (received.size() < sent.size()) {
      co_await readable(pipe.read.get());
      received += read_some(pipe.read.get());
    }
  };
  loop.run(together(send_all(pipe.write.get(), sent), receive()));
  EXPECT_TRUE(received == sent);
}

// Asio can hand an event that it holds for a descriptor that has gone to the next one registered.
TEST_F(Descriptors, AreNotReadableBecauseAnotherWas) {
  for (int turns = 0; turns < 8; ++turns) {
    const Pipe busy = make_pipe();
    const Pipe silent = make_pipe();
    Worker first;
    const auto cancel_as_data_comes = [&]() -> Task<void> {
      for (int turn = 0; turn < 5; ++turn) co_await yield();
      first.stop();
      for (int turn = 0; turn < turns % 2; ++turn) co_await yield();
      write_all(busy.write.get(), "x");
      for (int turn = 0; turn < turns / 2; ++turn) co_await yield();
      co_await readable(silent.read.get());
      ADD_FAILURE() << "woken for nothing, with turns = " << turns;
    };
    SystemClock real;
    loop.run(
        within(real, 20ms, together(first.run(readable(busy.read.get())), cancel_as_data_comes())));
  }
}

TEST_F(Descriptors, OfPlainFilesAreAlwaysReadable) {
  EXPECT_NO_THROW(loop.run(readable(open_file("/dev/null", O_RDONLY).get())));
}

TEST_F(Descriptors, TurnSigtermIntoAWakeUp) {
  const auto terminate = [&]() -> Task<void> {
    events.emplace_back(std::raise(SIGTERM) == 0 ? "survived" : "not sent");
    co_await forever();
  };
  loop.run(race(interruption(), terminate()));
  EXPECT_EQ(events, Events{"survived"});
}

TEST_F(Descriptors, BringBackTheErrorOfBlockingWork) {
  const auto throw_limit = [] { throw Error(ErrorKind::limit, "too much"); };
  EXPECT_EQ(loop.run(test::error_of(off_loop(throw_limit))).kind(), ErrorKind::limit);
}

}  // namespace
}  // namespace drover::async
