#include "support/virtual_clock.hpp"

namespace drover::test {

Task<void> VirtualClock::sleep(Duration duration) {
  const auto alarm = std::make_shared<async::Signal>();
  sleepers_.emplace(elapsed_ + std::max(duration, 0ms), alarm);
  co_await alarm->wait();
}

void VirtualClock::run(async::Loop& loop, Task<void> task) {
  async::Signal stuck;
  const auto fail_when_stuck = [&]() -> Task<void> {
    co_await stuck.wait();
    throw Error(ErrorKind::internal, "deadlock: every task waits, and none sleeps");
  };
  loop.run_without_blocking(async::race(fail_when_stuck(), std::move(task)), [&] {
    while (!sleepers_.empty()) {
      const auto next = sleepers_.extract(sleepers_.begin());
      if (const auto alarm = next.mapped().lock()) {
        elapsed_ = next.key();
        return alarm->notify();
      }
    }
    stuck.notify();
  });
}

}  // namespace drover::test
