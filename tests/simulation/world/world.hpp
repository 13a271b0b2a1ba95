#pragma once

#include "async/runner.hpp"
#include "provider/provider.hpp"
#include "simulation/world/machine.hpp"
#include "simulation/world/network.hpp"
#include "simulation/world/store.hpp"
#include "support/virtual_clock.hpp"

namespace drover::simulation {

constexpr const char* user_secret = "the user's secret";
constexpr const char* secrets_key = "the key that seals secrets";
constexpr const char* model_name = "default";

/// The real controller and the real agents, in one thread and on virtual time. The network, the
/// store, the provider, the disks and the hooks are stand-ins.
class World {
  // First, since all else needs them for as long as it lives.
  async::Loop loop_;
  test::VirtualClock clock_;

 public:
  struct Instance {
    provider::Instance description;
    provider::Firewall firewall;
    std::shared_ptr<Machine> machine;
    std::optional<wire::AgentConfig> agent;
    bool has_ended = false;
  };

  explicit World(std::uint64_t seed);

  /// Runs `script` with a controller beside it, until it ends or a check fails.
  void run(Task<void> script);

  void add_instance(const std::string& id, const provider::Tag& tag);
  Task<void> remove_instance(std::string id);

  /// For good, though the provider still lists it.
  void end_instance(const std::string& id);

  /// Each kills the process wherever it is, and starts it again after the pause.
  void restart_controller(Duration pause);
  void restart_agent(const std::string& instance, Duration pause);

  Stage stage;
  Network network{stage};
  MemoryStore store{stage};
  Charms charms{stage};
  std::map<std::string, Instance> instances;
  bool has_security_group = false;  ///< What a cloud keeps for a model, beside its instances.

 private:
  Task<void> be_controller();
  Task<void> be_agent(std::string id);
  Task<void> start_again(std::string process, Duration pause, async::Runner::Start start);

  std::set<std::string> machines_ever_started_;
  async::Runner processes_;
  async::Worker restarts_;
};

}  // namespace drover::simulation
