#pragma once

// What providers share whose machines are reached over SSH.

#include <memory>

#include "provider/site.hpp"
#include "remote/communicator.hpp"
#include "remote/ssh.hpp"

namespace drover::provider {

/// Commands and uploads go through `sudo -n`, unless the login is root's.
std::unique_ptr<remote::Communicator> reach_as_root(remote::SshTarget target);

/// How one model's agents reach the controller. One that listens on loopback alone is reached
/// through an SSH tunnel from each machine, which this keeps open. Otherwise they dial it.
class ControllerRoutes {
 public:
  explicit ControllerRoutes(const Site& site);
  ControllerRoutes(const ControllerRoutes&) = delete;
  ControllerRoutes& operator=(const ControllerRoutes&) = delete;
  ~ControllerRoutes();

  /// Keeps the tunnels open until it is cancelled. It belongs in `Provider::run`.
  Task<void> run();

  /// Gives the controller's address as it works from the machine, and keeps it working from now
  /// on. It is the same at every call, also after a restart. Call it when the agent is installed,
  /// and when the instance is revived.
  Task<std::string> open(std::string instance, remote::SshTarget target);

  /// An unknown instance is no error.
  Task<void> close(std::string instance);

 private:
  struct Tunnels;
  std::unique_ptr<Tunnels> tunnels_;
};

}  // namespace drover::provider
