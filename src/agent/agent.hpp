#pragma once

#include "agent/station/host.hpp"
#include "api/roster.hpp"
#include "async/clock.hpp"
#include "base/random.hpp"
#include "wire/agent_config.hpp"

namespace drover::agent {

class Programs;

/// All that an agent touches of the world, so that the simulator can stand in for it.
struct Surroundings {
  wire::AgentConfig config;
  async::Clock& clock;
  Random& random;
  Host& host;
  api::Dialer dialer;

  /// If given, it takes the dialer's place, and the agent follows its model among them.
  std::optional<api::Roster> controllers = std::nullopt;

  Programs* programs = nullptr;  ///< Without them, it is never upgraded.
};

/// Looks after one machine and its units, and returns when the machine is dead.
Task<void> run_agent(Surroundings surroundings);

}  // namespace drover::agent
