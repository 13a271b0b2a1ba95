#pragma once

#include "controller/hosting/host.hpp"

namespace drover::controller {

// A model's workers. Each begins from what really exists, and ends only with an error.

/// Starts an instance and an agent for each new machine, and stops the instances of dead ones.
Task<void> run_provisioner(Host& host);

/// Keeps the provider's open ports as the model wants them.
Task<void> run_firewaller(Host& host);

/// Adds units up to each application's minimum.
Task<void> run_min_units(Host& host);

/// Works off cleanup records.
Task<void> run_cleaner(Host& host);

/// Runs them all, and restarts any that fails.
Task<void> run_workers(Host& host);

}  // namespace drover::controller
