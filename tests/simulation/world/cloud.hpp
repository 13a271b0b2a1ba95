#pragma once

#include "simulation/world/world.hpp"

namespace drover::simulation {

/// A provider whose calls take time, and may fail before or after their effect.
std::unique_ptr<provider::Provider> open_cloud(World& world);

}  // namespace drover::simulation
