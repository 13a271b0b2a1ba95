#pragma once

// What providers share whose machines are reached over SSH.

#include <memory>

#include "provider/site.hpp"
#include "remote/communicator.hpp"
#include "remote/ssh.hpp"

namespace drover::provider {

struct RootAccess {
  Duration timeout = 5min;  ///< How long to keep trying to connect.

  /// Shell text that runs before each command and upload, and may stop it with `exit`.
  std::string precondition;
};

/// Commands and uploads go through `sudo -n`, unless the login is root's. Connecting is `denied`
/// if sudo refuses.
std::unique_ptr<remote::Communicator> reach_as_root(remote::SshTarget target,
                                                    RootAccess access = {});

/// A provider's option: the controller's IP address, with or without a port, as machines dial it.
constexpr const char* controller_address_option = "controller-address";

/// Throws `invalid` if the site has that option, and it is no such address.
void check_controller_address_option(const Site& site);

/// How one model's agents reach the controller. One that listens on loopback alone is reached
/// through an SSH tunnel from each machine, which this keeps open. Otherwise they dial it. One that
/// listens on every address is dialled at the one that its own SSH connection comes from; if a
/// jump host or NAT hides that, there is a tunnel again. `controller_address_option` overrides all.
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
  /// and when the instance is revived. It tries once, but a tunnel that failed is kept trying.
  Task<std::string> open(std::string instance, remote::SshTarget target);

  /// An unknown instance is no error.
  Task<void> close(std::string instance);

 private:
  struct Tunnels;
  std::unique_ptr<Tunnels> tunnels_;
};

}  // namespace drover::provider
