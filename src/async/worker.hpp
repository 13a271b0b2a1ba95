#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "async/signal.hpp"
#include "async/task.hpp"

namespace drover::async {

/// A task that owns other tasks. It ends when its body does, when a child fails, or when it is
/// stopped or cancelled; and it never returns before every child has ended.
///
/// Children may use whatever outlives the call of `run`. The body's own locals do not.
class Worker {
 public:
  Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Throws the first error. Later ones are logged.
  Task<void> run(Task<void> body);

  /// Starts a child, later and never inside this call. Dropped if the worker is ending. A child
  /// given before `run` waits for it.
  void spawn(Task<void> child);

  /// Makes `run` return without an error. May be called at any time, and again.
  void stop();

  std::size_t child_count() const { return children_.size(); }

 private:
  struct Child;

  Task<void> run_body(Task<void> body);
  void launch(std::uint64_t id);
  void on_child_end(std::uint64_t id, const std::exception_ptr& error);

  std::map<std::uint64_t, std::unique_ptr<Child>> children_;
  std::uint64_t next_id_ = 0;
  bool running_ = false;
  bool ending_ = false;
  std::exception_ptr first_error_;
  Signal changed_;
};

/// Runs the tasks side by side until all have ended. The first error cancels the rest.
Task<void> run_all(std::vector<Task<void>> tasks);

/// Runs both until either ends, then cancels the other.
Task<void> race(Task<void> first, Task<void> second);

}  // namespace drover::async
