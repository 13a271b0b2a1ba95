#pragma once

#include "async/clock.hpp"
#include "async/signal.hpp"

namespace drover::role {

/// Keeps the unit's status at `maintenance`, with what it is doing. Each status is a write to the
/// store, so tasks that pass in an instant are left out.
class Announcer {
 public:
  explicit Announcer(async::Clock& clock) : clock_(clock) {}

  /// Until it is cancelled.
  Task<void> run();

  void say(std::string doing);

  /// Returns once it is shown. For before a tool's call that may take long, and holds up all
  /// others.
  Task<void> say_now(std::string doing);

 private:
  async::Clock& clock_;
  std::string doing_;
  std::string shown_;
  async::Signal changed_;
};

}  // namespace drover::role
