#pragma once

#include "agent/station/station.hpp"

namespace drover::agent {

/// Runs one unit's hooks, and returns when the unit is dead.
Task<void> run_uniter(Station& station, std::string unit);

}  // namespace drover::agent
