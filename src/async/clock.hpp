#pragma once

#include <functional>
#include <optional>

#include "async/task.hpp"
#include "async/worker.hpp"
#include "base/time.hpp"

namespace drover::async {

/// The seam for time: real in the programs, virtual in tests and the simulator.
class Clock {
 public:
  virtual ~Clock() = default;

  /// Since an arbitrary start. It never goes back, so intervals use this.
  virtual Duration elapsed() const = 0;

  /// The time of day, for people.
  virtual Timestamp now() const = 0;

  virtual Task<void> sleep(Duration duration) = 0;

  /// Waits on the signal until `is_over()`, or for `limit` at most.
  virtual Task<void> wait_for(std::shared_ptr<Signal> signal, Duration limit,
                              std::function<bool()> is_over);
};

class SystemClock final : public Clock {
 public:
  Duration elapsed() const override;
  Timestamp now() const override { return system_time(); }
  Task<void> sleep(Duration duration) override;
  Task<void> wait_for(std::shared_ptr<Signal> signal, Duration limit,
                      std::function<bool()> is_over) override;
};

/// Cancels the task if it takes longer than `limit`. Returns whether it finished.
Task<bool> within(Clock& clock, Duration limit, Task<void> task);

/// The task's result, even if it comes together with the limit; or nothing.
template <typename T>
Task<std::optional<T>> within(Clock& clock, Duration limit, Task<T> task) {
  std::optional<T> result;
  const auto keep = [&]() -> Task<void> { result.emplace(co_await std::move(task)); };
  co_await race(keep(), clock.sleep(limit));
  co_return result;
}

}  // namespace drover::async
