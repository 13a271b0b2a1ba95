#pragma once

// A controller as a process: the real store, network and providers, from a home.

#include <functional>

#include "async/task.hpp"
#include "controller/home.hpp"

namespace drover::controller {

/// Checks that the provider can work, serves, and calls `on_ready` once clients can connect. It
/// returns on SIGINT or SIGTERM, leaving the machines running, or after a user's `Kill`, having
/// erased the home. Throws `already_exists` if another controller holds the home.
Task<void> run_daemon(Home home, std::function<void()> on_ready);

/// What `Kill` does, for a home whose controller is not running. One that has joined another
/// only leaves it.
Task<void> destroy_without_controller(Home home);

}  // namespace drover::controller
