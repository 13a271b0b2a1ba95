#include "async/runner.hpp"

#include "base/log.hpp"

namespace drover::async {

Runner::Runner(Clock& clock, Backoff backoff, Report report)
    : clock_(clock), backoff_(backoff), report_(std::move(report)) {
  if (report_) return;
  report_ = [](const std::string& name, const Error& error) {
    log_warning("{} failed, and will start again: {}", name, error.message());
  };
}

Task<void> Runner::run(Task<void> body) {
  std::exception_ptr error;
  try {
    co_await owner_.run(std::move(body));
  } catch (...) {
    error = std::current_exception();
  }
  ended_ = true;
  workers_.clear();
  worker_ended_.notify();
  if (error) std::rethrow_exception(error);
}

void Runner::start(const std::string& name, Start start) {
  if (ended_) return;
  if (workers_.try_emplace(name).second) owner_.spawn(supervise(name, std::move(start)));
}

Task<void> Runner::stop(std::string name) {
  while (workers_.contains(name)) {
    workers_.at(name).stop();
    co_await worker_ended_.wait();
  }
}

Task<void> Runner::supervise(std::string name, Start start) {
  co_await workers_.at(name).run(restart_until_done(name, start));
  workers_.erase(name);
  worker_ended_.notify();
}

Task<void> Runner::restart_until_done(const std::string& name, const Start& start) {
  for (int failures = 1;; ++failures) {
    const Duration began = clock_.elapsed();
    const auto outcome = co_await attempt(task_of(start));
    if (outcome.ok()) co_return;
    if (outcome.failed_with(ErrorKind::terminate)) throw Error(outcome.error());

    report_(name, outcome.error());
    // A worker that held up for a while has a new fault, not the old one again.
    if (clock_.elapsed() - began > backoff_.longest) failures = 1;
    co_await clock_.sleep(backoff_.after(failures));
  }
}

}  // namespace drover::async
