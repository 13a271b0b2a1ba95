#pragma once

#include "async/runner.hpp"
#include "provider/provider.hpp"
#include "simulation/machine.hpp"
#include "simulation/network.hpp"
#include "store/store.hpp"
#include "support/virtual_clock.hpp"

namespace drover::simulation {

constexpr const char* user_secret = "the user's secret";

/// The real controller and the real agents, in one thread and on virtual time. The network, the
/// provider, the disks and the hooks are stand-ins; the store is SQLite in memory.
class World {
 public:
  struct Instance {
    provider::Instance description;
    wire::Ports ports;
    std::shared_ptr<Machine> machine;
    std::optional<wire::AgentConfig> agent;
    bool has_ended = false;
  };

  explicit World(std::uint64_t seed);

  /// Runs `script` with a controller beside it.
  void run(Task<void> script);

  Stage& stage() { return stage_; }
  Network& network() { return network_; }
  const std::map<std::string, Instance>& instances() const { return instances_; }

  /// Each stops the process wherever it is, and starts it again a moment later.
  Task<void> crash_controller();
  Task<void> crash_an_agent();
  /// For good.
  Task<void> end_an_instance();

 private:
  class Cloud;

  void start_controller();
  Task<void> be_controller();
  void start_agent(const std::string& instance);
  Task<void> be_agent(Instance instance);

  async::Loop loop_;
  test::VirtualClock clock_;
  test::SeededRandom random_;
  Stage stage_;
  Network network_;
  std::unique_ptr<store::Store> store_;
  std::map<std::string, Instance> instances_;
  std::set<std::string> machines_ever_started_;
  async::Runner processes_;
};

}  // namespace drover::simulation
