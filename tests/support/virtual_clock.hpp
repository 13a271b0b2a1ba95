#pragma once

#include <map>

#include "async/clock.hpp"
#include "async/loop.hpp"
#include "async/signal.hpp"

namespace drover::test {

/// Time that jumps to the next sleeper's end whenever nothing else can run.
class VirtualClock final : public async::Clock {
 public:
  Duration elapsed() const override { return elapsed_; }
  Timestamp now() const override { return 1'700'000'000'000 + elapsed_.count(); }
  Task<void> sleep(Duration duration) override;

  /// Runs the task to its end. If every task waits and none sleeps, that is a deadlock: it throws.
  void run(async::Loop& loop, Task<void> task);

 private:
  Duration elapsed_{0};
  std::multimap<Duration, std::weak_ptr<async::Signal>> sleepers_;
};

}  // namespace drover::test
