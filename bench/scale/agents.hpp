#pragma once

#include "agent/station/host.hpp"
#include "api/channel.hpp"
#include "async/clock.hpp"
#include "base/random.hpp"
#include "wire/agent_config.hpp"

namespace drover::scale {

using Moment = std::chrono::steady_clock::time_point;

/// What the hooks of all units have seen.
struct Sightings {
  std::map<std::string, Moment> config_changed;  ///< When it last began, by application.
  std::map<std::string, std::size_t> readers;    ///< How many spokes have read each word.
  std::size_t hooks = 0;
  async::Signal changed;
};

/// Real agents, each with a TLS connection of its own. Their disks are memory, and a function that
/// calls the real hook tools stands in for each hook's process.
class Agents {
 public:
  explicit Agents(async::Worker& tasks) : tasks_(tasks) {}

  void start(wire::AgentConfig config) { tasks_.spawn(be_agent(std::move(config))); }
  Sightings& seen() { return seen_; }

 private:
  Task<void> be_agent(wire::AgentConfig config);

  async::Worker& tasks_;
  async::SystemClock clock_;
  SecureRandom random_;
  api::Dialer dialer_;
  Sightings seen_;
};

}  // namespace drover::scale
