#pragma once

#include "agent/link/log_sender.hpp"
#include "agent/station/host.hpp"
#include "async/semaphore.hpp"
#include "base/random.hpp"
#include "wire/agent_config.hpp"

namespace drover::agent {

/// What an agent's workers share.
struct Station {
  const wire::AgentConfig& config;
  async::Clock& clock;
  Random& random;
  Host& host;
  Link& link;
  LogSender& log;
  async::Semaphore hook_lock{1};  ///< One hook at a time on a machine.
};

}  // namespace drover::agent
