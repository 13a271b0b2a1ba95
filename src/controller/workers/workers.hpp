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

// These three go by who is present and idle, as well as by the records. So they look again whenever
// the host is stirred, and it is their records that keep a model from being settled.

/// Gives an application another leader, once the last one's lease allows it.
Task<void> run_elector(Host& host);

/// Asks the provider about machines that have lost their agents, and heals those that have ended.
Task<void> run_healer(Host& host);

/// Moves each rollout on when its batch is active and idle, and halts it at a failure.
Task<void> run_rollouts(Host& host);

/// Runs them all, and restarts any that fails.
Task<void> run_workers(Host& host);

}  // namespace drover::controller
