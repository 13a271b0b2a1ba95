#pragma once

#include <memory>
#include <optional>

#include "async/clock.hpp"
#include "base/json.hpp"

namespace drover::api {

/// Whatever a client can pull events from with `Next`.
class Source {
 public:
  virtual ~Source() = default;

  virtual bool has_event() const = 0;
  virtual Json take_json() = 0;

  /// The work caused by the events taken so far is committed.
  virtual void acknowledge() {}

  /// Why there will be no more events. Null until that is so.
  const Error* ending() const { return ending_.get(); }

  bool is_ready() const { return has_event() || ending_; }

  /// Sources that share a signal can be awaited together.
  void wake_through(std::shared_ptr<async::Signal> signal) { signal_ = std::move(signal); }

  void wake() {
    if (signal_) signal_->notify();
  }

  void end(Error reason) {
    if (!ending_) ending_ = std::make_unique<Error>(std::move(reason));
    wake();
  }

 private:
  std::shared_ptr<async::Signal> signal_;
  std::unique_ptr<Error> ending_;
};

/// Waits until one of the sources is ready. They must outlive the wait.
Task<void> until_any_ready(std::vector<Source*> sources);

/// The same, for `limit` at most.
Task<void> until_any_ready(const std::vector<Source*>& sources, async::Clock& clock,
                           Duration limit);

}  // namespace drover::api
