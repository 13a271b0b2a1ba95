#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "async/retry.hpp"
#include "async/worker.hpp"

namespace drover::async {

/// Keeps named workers running. One that fails starts again after a back-off; one that returns
/// is done; one that throws `terminate` ends the runner with that error.
class Runner {
 public:
  using Start = std::function<Task<void>()>;
  using Report = std::function<void(const std::string& name, const Error& error)>;

  /// Failures go to `report`, or to the process's log if there is none.
  Runner(Clock& clock, Backoff backoff, Report report = nullptr);

  /// Runs the workers for as long as `body` runs.
  Task<void> run(Task<void> body);

  /// Does nothing if a worker of this name is running, or if the runner has ended.
  void start(const std::string& name, Start start);

  /// Returns once the worker has ended. An unknown name is no error.
  Task<void> stop(std::string name);

  bool is_running(const std::string& name) const { return workers_.contains(name); }

 private:
  Task<void> supervise(std::string name, Start start);
  Task<void> restart_until_done(const std::string& name, const Start& start);

  Clock& clock_;
  Backoff backoff_;
  Report report_;
  std::map<std::string, Worker> workers_;
  Signal worker_ended_;
  bool ended_ = false;
  Worker owner_;
};

}  // namespace drover::async
