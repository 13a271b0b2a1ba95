#pragma once

// Waiting for a model to settle.

#include "cli/calls/connection.hpp"

namespace drover::cli {

Flag timeout_flag();

/// When `--timeout` runs out. It is counted once for the command, across lost connections.
class Deadline {
 public:
  explicit Deadline(const Invocation& call);

  /// None if there is no limit.
  std::optional<Duration> left() const;

 private:
  const async::Clock& clock_;
  std::optional<Duration> end_;
};

/// A watcher that gives a `Batch` at a time.
struct Feed {
  Connection& model;
  std::uint64_t watcher = 0;

  /// Null if nothing came within `patience`. Throws if the watcher has ended.
  Task<Json> next(std::optional<Duration> patience = std::nullopt) const;
};

/// Open it before making a change, so as to miss nothing of what follows.
Task<Feed> watch_progress(Connection& model);

/// Waits for the controller's verdict, and shows the progress meanwhile.
Task<wire::client::WaitResult> await_verdict(Invocation& call, Feed progress, Deadline deadline);

/// The same in silence.
Task<wire::client::WaitResult> await_verdict(Connection& model, Deadline deadline);

/// Unless the model is settled, throws an error that tells of each obstacle.
void check_settled(const wire::client::WaitResult& result, const std::string& hint);

/// Its lines, indented by its depth.
std::string obstacle_text(const wire::client::Obstacle& obstacle);

}  // namespace drover::cli
