#pragma once

#include "agent/station/station.hpp"
#include "agent/system/programs.hpp"

namespace drover::agent {

/// Waits for its turn to run the controller's drover-agent, fetches that, and becomes it.
Task<void> run_upgrader(Station& station, Programs& programs);

}  // namespace drover::agent
