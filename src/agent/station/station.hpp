#pragma once

#include "agent/link/log_sender.hpp"
#include "agent/station/host.hpp"
#include "async/semaphore.hpp"
#include "base/random.hpp"
#include "wire/agent_config.hpp"

namespace drover::agent {

/// The hook, action or command that has the machine's turn.
struct Running {
  std::string unit;  ///< Empty for none.
  bool is_stopped = false;
  async::Signal stopped;

  void stop() {
    is_stopped = true;
    stopped.notify();
  }
};

/// Users' commands, actions and sessions that are under way, which an upgrade must wait for.
class Errands {
 public:
  /// The errand lasts as long as what this gives.
  std::shared_ptr<void> begin() {
    ++count_;
    return {nullptr, [this](void*) {
              --count_;
              ended_.notify();
            }};
  }

  bool any() const { return count_ > 0; }
  async::Signal& ended() { return ended_; }

 private:
  int count_ = 0;
  async::Signal ended_;
};

/// What an agent's workers share.
struct Station {
  const wire::AgentConfig& config;
  async::Clock& clock;
  Random& random;
  Host& host;
  Link& link;
  LogSender& log;
  async::Semaphore hook_lock{1};  ///< One hook at a time on a machine.
  Running running{};
  Errands errands{};
};

}  // namespace drover::agent
