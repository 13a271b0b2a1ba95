#pragma once

#include "simulation/checks/auditor.hpp"

namespace drover::simulation {

/// For the moment at which the controller says that the model is settled: checks that instances,
/// firewalls, disks and charms are all as the store wants them.
void expect_converged(World& world, Auditor& auditor);

/// For a model that has settled after `remove_all`.
void expect_emptied(World& world);

/// For a model that has been destroyed.
void expect_nothing_left(World& world);

}  // namespace drover::simulation
