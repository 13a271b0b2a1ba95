#pragma once

#include <list>
#include <memory>

#include "async/task.hpp"

namespace drover::async {

/// A wake-up that only means "look again". The data stays with its owner, so a wait that is
/// cancelled or loses a race never loses a message:
///
///     while (queue.empty()) co_await changed.wait();
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;

  /// Whoever still waits is cancelled.
  ~Signal();

  Task<void> wait();

  /// Wakes all who wait now. They run later, never inside this call.
  void notify();

 private:
  struct Waiter;
  std::list<std::shared_ptr<Waiter>> waiters_;
};

}  // namespace drover::async
