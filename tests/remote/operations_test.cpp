#include "remote/operations.hpp"

#include "remote/local_communicator.hpp"
#include "support/expect.hpp"
#include "support/virtual_clock.hpp"

namespace drover::remote {
namespace {

class Connecting : public testing::Test {
 protected:
  /// Connects to a machine that fails with `kind` until `up_after` has passed.
  void connect(ErrorKind kind, Duration up_after, ConnectObserver observer = {}) {
    const auto find_init = [&]() -> pid_t {
      attempts.push_back(clock.elapsed());
      if (clock.elapsed() < up_after) throw Error(kind, "it is down");
      return 1;
    };
    LocalCommunicator machine({.find_init = find_init});
    clock.run(loop, connect_patiently(clock, machine, std::move(observer)));
  }

  async::Loop loop;
  test::VirtualClock clock;
  std::vector<Duration> attempts;
};

TEST_F(Connecting, TriesAtOnceThenDoublesToTwentySeconds) {
  int reported = 0;
  connect(ErrorKind::disconnected, 60s,
          {.on_failure = [&](const Error& /*error*/, Duration /*wait*/) { ++reported; }});
  EXPECT_THAT(attempts, testing::ElementsAre(0s, 1s, 3s, 7s, 15s, 31s, 51s, 71s));
  EXPECT_EQ(reported, 7);
}

TEST_F(Connecting, GivesUpAfterFiveMinutesWithTheLastCause) {
  EXPECT_EQ(test::error_of([&] { connect(ErrorKind::disconnected, 1h); }).message(),
            "timed out after 5m: it is down");
}

TEST_F(Connecting, DoesNotRepeatWhatWasDenied) {
  EXPECT_EQ(test::error_of([&] { connect(ErrorKind::denied, 1h); }).kind(), ErrorKind::denied);
  EXPECT_EQ(attempts.size(), 1U);
}

TEST_F(Connecting, CanBeInterrupted) {
  const Error error = test::error_of([&] {
    connect(ErrorKind::disconnected, 1h, {.interruption = [&] { return clock.sleep(5s); }});
  });
  EXPECT_EQ(error.message(), "interrupted: it is down");
  EXPECT_EQ(clock.elapsed(), 5s);
}

}  // namespace
}  // namespace drover::remote
