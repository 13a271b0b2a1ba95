#pragma once

#include "api/roster.hpp"
#include "base/files.hpp"
#include "wire/agent_config.hpp"

namespace drover::agent {

/// The config's controllers, and those that agents in this folder have learnt of since. What the
/// roster learns is kept there too.
api::Roster known_controllers(async::Clock& clock, const fs::path& folder,
                              const wire::AgentConfig& config);

}  // namespace drover::agent
