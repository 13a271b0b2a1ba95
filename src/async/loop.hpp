#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "async/task.hpp"

namespace boost::asio {
class io_context;
}

namespace drover::async {

/// The one event loop of a process. Every task runs on its thread, so none needs a lock.
class Loop {
 public:
  Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop();

  static Loop& current();

  /// Blocks until the task ends, and gives its result or its exception.
  void run(Task<void> task);

  template <typename T>
  T run(Task<T> task) {
    std::optional<T> result;
    run(task_of([&]() -> Task<void> { result.emplace(co_await std::move(task)); }));
    return std::move(*result);
  }

  /// Like `run`, but never blocks: it calls `when_idle` each time nothing is ready to run. That is
  /// where virtual time moves on.
  void run_without_blocking(Task<void> task, const std::function<void()>& when_idle);

  /// Runs `action` on the loop, later. The only member that other threads may call.
  void post(std::function<void()> action);

  /// For the few files that use Asio's sockets and timers.
  boost::asio::io_context& context() { return *context_; }

 private:
  void drive(Task<void> task, const std::function<void()>& step);

  std::unique_ptr<boost::asio::io_context> context_;
};

}  // namespace drover::async
