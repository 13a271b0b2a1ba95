#include "async/retry.hpp"

#include "async/scenario.hpp"

namespace drover::async {
namespace {

using Retry = Scenario;

TEST_F(Retry, TriesAtOnceThenDoublesFromOneSecondToTwenty) {
  std::vector<Duration> waits;
  std::vector<Duration> attempts;
  const RetryRule rule{.on_failure = [&](const Error&, Duration wait) { waits.push_back(wait); }};
  run(retry(clock, rule, [&] {
    attempts.push_back(clock.elapsed());
    return attempts.size() < 8 ? fail("refused", 0s) : settle();
  }));
  EXPECT_EQ(waits, (std::vector<Duration>{1s, 2s, 4s, 8s, 16s, 20s, 20s}));
  EXPECT_EQ(attempts, (std::vector<Duration>{0s, 1s, 3s, 7s, 15s, 31s, 51s, 71s}));
  EXPECT_EQ(Backoff().after(1'000'000), 20s);
}

TEST_F(Retry, ThrowsAFatalErrorAsItIs) {
  const RetryRule rule{
      .is_fatal = [](const Error& error) { return error.kind() == ErrorKind::denied; }};
  const Error error =
      failure_of(retry(clock, rule, [&] { return fail("new host key", 0s, ErrorKind::denied); }));
  EXPECT_EQ(error.message(), "new host key");
  EXPECT_EQ(clock.elapsed(), 0s);
}

TEST_F(Retry, TimesOutWithTheLastCauseEvenInMidAttempt) {
  int attempts = 0;
  const Error error = failure_of(retry(clock, {}, [&] {
    return ++attempts < 3 ? fail(fmt::format("cause {}", attempts), 0s) : work("attempt", 1h);
  }));
  EXPECT_EQ(error.kind(), ErrorKind::timed_out);
  EXPECT_EQ(error.message(), "timed out after 5m: cause 2");
  EXPECT_EQ(events, Events{"attempt cancelled"});
}

TEST_F(Retry, SaysThatItWasInterrupted) {
  const RetryRule rule{.interruption = [&] { return clock.sleep(2500ms); }};
  const Error waiting = failure_of(retry(clock, rule, [&] { return fail("refused", 0s); }));
  EXPECT_EQ(waiting.kind(), ErrorKind::interrupted);
  EXPECT_EQ(waiting.message(), "interrupted: refused");

  const Error trying = failure_of(retry(clock, rule, [&] { return work("attempt", 1h); }));
  EXPECT_EQ(trying.kind(), ErrorKind::interrupted);
  EXPECT_EQ(events, Events{"attempt cancelled"});
}

TEST_F(Retry, TakesCancellationForNoFailure) {
  const RetryRule rule{
      .on_failure = [&](const Error&, Duration) { events.emplace_back("failed"); }};
  run(race(retry(clock, rule, [&] { return work("attempt", 1h); }), clock.sleep(1s)));
  EXPECT_EQ(events, Events{"attempt cancelled"});
}

}  // namespace
}  // namespace drover::async
