#pragma once

#include <gmock/gmock.h>

#include "async/loop.hpp"
#include "provider/grounds/ground.hpp"
#include "provider/processes.hpp"
#include "provider/registry.hpp"

namespace drover::provider {

/// A scratch home with one model. Its agent is a script that tells of each start and then runs
/// whatever it is told to. Every member blocks, so that a test reads as a list of steps.
class ProviderFixture : public testing::Test {
 protected:
  explicit ProviderFixture(std::string name);
  void SetUp() override;
  void TearDown() override;

  /// Ends what the provider runs and drops it, as the end of a controller does.
  void close();

  /// Opens the model anew, as a restarted controller does.
  void reopen();

  Instance start(const std::string& machine);
  Instance start_with_agent(const std::string& machine);
  std::vector<std::string> instance_ids();
  void install_agent(const Instance& instance, const std::string& secret = "a secret");
  void admit(const Instance& instance, const wire::Ports& ports,
             const wire::Networks& sources = wire::everywhere());
  std::string agent_folder(const Instance& instance) const;
  wire::AgentConfig config_on(const Instance& instance);

  // These run shell text that must succeed, and give its output without the last newline.
  std::string run_on(const Instance& instance, const std::string& command);
  std::string run_on_host(const std::string& command);

  /// Waits for the agent's next start, and gives its process number on the machine.
  std::string await_agent(const Instance& instance);

  /// Makes the agent run shell text, and waits until it has.
  void order_agent(const Instance& instance, const std::string& command);

  // These three are only for `local` and `plain`.
  MachineFolder folder_of(const Instance& instance) const;
  std::vector<pid_t> processes_of(const Instance& instance) const;

  /// Kills every process of the machine, as a reboot of the host does.
  void cut_power(const Instance& instance) { ground->end(instance); }

  std::string name;
  std::string model_uuid;
  TemporaryFolder scratch;
  async::Loop loop;
  async::SystemClock clock;
  Site site;
  std::unique_ptr<Ground> ground;
  std::unique_ptr<Provider> provider;

 private:
  std::unique_ptr<Ground> make_ground();

  std::optional<async::Worker> running_;  ///< Holds `Provider::run` across the loop's runs.
  async::Signal stopped_;
};

/// As a hook starts one: in a session of its own, and with its parent gone.
constexpr const char* start_a_daemon = "(setsid sleep 1000 & echo $! >daemon)";

}  // namespace drover::provider
