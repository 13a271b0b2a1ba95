#pragma once

// Ending a controller's process, and removing what it left.

#include "cli/command.hpp"

namespace drover::cli {

/// The process that holds a home. It stays the same one even if its number is given out again.
class ControllerProcess {
 public:
  explicit ControllerProcess(const controller::Home& home);

  /// Whether there was one when this was made.
  bool found() const { return static_cast<bool>(handle_); }

  Task<void> until_ended() const;
  void send(int signal) const;

 private:
  Descriptor handle_;
};

/// Kills the controller if it is still there, and removes every machine and all state. Needs the
/// rights that the controller had.
Task<void> tear_down_by_force(controller::Home home);

/// Likewise, but it leaves the store and the machines to the other controllers.
Task<void> remove_controller_alone(controller::Home home);

}  // namespace drover::cli
