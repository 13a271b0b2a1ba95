#pragma once

#include "agent/station/station.hpp"

namespace drover::agent {

/// Reports the machine's addresses, calls `on_started`, and runs users' commands on the machine.
/// Throws `terminate` once the machine is dead.
Task<void> run_machiner(Station& station, std::function<void()> on_started);

}  // namespace drover::agent
