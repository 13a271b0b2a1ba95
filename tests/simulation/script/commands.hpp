#pragma once

#include "simulation/script/operator.hpp"

namespace drover::simulation {

/// Deploys and relates all three applications.
Task<void> deploy_all(World& world, Operator& user);

/// Gives one command at random, and counts it. The model may well refuse it.
Task<void> give_a_command(World& world, Operator& user);

}  // namespace drover::simulation
