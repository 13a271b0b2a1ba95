#include "async/retry.hpp"

#include <algorithm>

namespace drover::async {

Duration Backoff::after(int failures) const {
  Duration delay = first;
  for (int doubled = 1; doubled < failures && delay < longest; ++doubled) delay *= 2;
  return std::min(delay, longest);
}

Task<void> retry(Clock& clock, RetryRule rule, std::function<Task<void>()> action) {
  bool succeeded = false;
  Error last_cause(ErrorKind::failed, "the first attempt had not ended");

  const auto keep_trying = [&]() -> Task<void> {
    for (int failures = 1;; ++failures) {
      const auto outcome = co_await attempt(task_of(action));
      if (outcome.ok()) break;
      last_cause = outcome.error();
      if (rule.is_fatal && rule.is_fatal(last_cause)) throw Error(last_cause);
      const Duration delay = rule.backoff.after(failures);
      if (rule.on_failure) rule.on_failure(last_cause, delay);
      co_await clock.sleep(delay);
    }
    succeeded = true;
  };

  const bool in_time =
      co_await within(clock, rule.timeout,
                      race(keep_trying(), rule.interruption ? rule.interruption() : forever()));
  if (succeeded) co_return;

  Error error = in_time ? Error(ErrorKind::interrupted, "interrupted: {}", last_cause.message())
                        : Error(ErrorKind::timed_out, "timed out after {}: {}",
                                format_duration(rule.timeout), last_cause.message());
  throw std::move(error).with_hint("{}", last_cause.hint());
}

}  // namespace drover::async
