#pragma once

// A controller as a process: the real store, network and providers, from a home.

#include <functional>

#include "async/clock.hpp"
#include "controller/home/home.hpp"
#include "controller/surroundings.hpp"

namespace drover::controller {

/// Checks that the provider can work, serves, and calls `on_ready` once clients can connect. It
/// returns on SIGINT or SIGTERM, leaving the machines running, or after a user's `Kill`, having
/// erased the home. Throws `already_exists` if another controller holds the home.
///
/// The load program gives `open_provider`, in place of the home's.
Task<void> run_daemon(Home home, std::function<void()> on_ready,
                      OpenProvider open_provider = nullptr);

/// What `Kill` does, for a home whose controller is not running.
Task<void> destroy_without_controller(Home home);

/// Throws `refused` if the home may be the last with the keys to its models, or has their machines.
Task<void> check_may_leave(Home home, async::Clock& clock);

}  // namespace drover::controller
