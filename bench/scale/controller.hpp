#pragma once

// The real controller, in a process of its own, with a provider whose machines cost nothing.

#include "async/signal.hpp"
#include "controller/home/home.hpp"
#include "wire/agent_config.hpp"

namespace drover::scale {

/// The process's side. It prints an empty line once it serves, and then each agent's config.
Task<void> serve_as_controller(controller::Home home);

/// The load program's side.
class ControllerProcess {
 public:
  using OnAgent = std::function<void(wire::AgentConfig)>;

  ControllerProcess(controller::Home home, OnAgent on_agent)
      : home_(std::move(home)), on_agent_(std::move(on_agent)) {}

  /// Starts it again at once whenever `kill` has ended it. Any other end is an error.
  Task<void> run();

  Task<void> until_ready();
  void kill();

  /// In user and system mode together.
  Duration processor_time() const;

  /// A field of /proc/PID/status, such as VmRSS.
  double megabytes(const std::string& field) const;

 private:
  void take_output(std::string_view piece);
  fs::path proc_folder() const;

  controller::Home home_;
  OnAgent on_agent_;
  std::string unread_;
  bool is_ready_ = false;
  bool was_killed_ = false;
  async::Signal changed_;
};

}  // namespace drover::scale
