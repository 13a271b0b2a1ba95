#pragma once

#include "simulation/world/world.hpp"

namespace drover::simulation {

/// Makes faults for as long as `script` runs, and returns once the last of them is over.
Task<void> amid_faults(World& world, Task<void> script);

}  // namespace drover::simulation
