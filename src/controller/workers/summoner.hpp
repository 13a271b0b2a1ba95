#pragma once

#include <string>

#include "async/task.hpp"

namespace drover::controller {

class Host;

/// A restore leaves a key under this for each machine, by its id: its agent is to be summoned.
std::string summons_prefix(const std::string& model_uuid);

/// After a restore or a takeover, gives each agent that does not come by itself the address and a
/// new secret, through its provider. It returns once none is left.
Task<void> run_summoner(Host& host);

}  // namespace drover::controller
