#pragma once

#include "agent/station/station.hpp"

namespace drover::agent {

/// Keeps a uniter running for each unit on the machine, and recalls those that are dead or gone.
/// It also destroys the storage that is to go.
Task<void> run_deployer(Station& station);

}  // namespace drover::agent
