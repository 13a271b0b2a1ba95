#pragma once

#include <functional>

#include "async/clock.hpp"

namespace drover::async {

/// Delays that double from `first` up to `longest`.
struct Backoff {
  Duration first = 1s;
  Duration longest = 20s;

  /// How long to wait after this many failures in a row, counted from 1.
  Duration after(int failures) const;
};

struct RetryRule {
  Backoff backoff;
  Duration timeout = 5min;

  /// An error that trying again cannot mend. It is thrown as it is.
  std::function<bool(const Error&)> is_fatal;

  /// Told of each failure, and of the wait before the next attempt.
  std::function<void(const Error&, Duration)> on_failure;

  /// If given, a task that ends when the user wants to give up.
  std::function<Task<void>()> interruption;
};

/// Tries at once, then with back-off, until `action` succeeds. A timeout or an interruption also
/// ends an attempt in flight, and throws `timed_out` or `interrupted` with the last cause.
Task<void> retry(Clock& clock, RetryRule rule, std::function<Task<void>()> action);

}  // namespace drover::async
