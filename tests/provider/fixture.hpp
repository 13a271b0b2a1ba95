#pragma once

#include <gmock/gmock.h>

#include "async/loop.hpp"
#include "provider/hosted/machine_folder.hpp"
#include "provider/registry.hpp"

namespace drover::provider {

/// A scratch home with one model. Its agent is a script that tells of each start and then runs
/// whatever it is told to. Every member blocks, so that a test reads as a list of steps.
class ProviderFixture : public testing::Test {
 protected:
  explicit ProviderFixture(std::string name);
  void SetUp() override;
  void TearDown() override;

  /// Opens the model anew, as a restarted controller does.
  void reopen();

  Instance start(const std::string& machine);
  void install_agent(const Instance& instance, const std::string& secret = "a secret");
  void admit(const Instance& instance, const wire::Ports& ports,
             const wire::Networks& sources = wire::everywhere());
  MachineFolder folder_of(const Instance& instance) const;
  std::string agent_folder(const Instance& instance) const;
  std::unique_ptr<remote::Communicator> reach(const Instance& instance) const;

  // These run shell text that must succeed, and give its output without the last newline.
  std::string run_on(const Instance& instance, const std::string& command);
  std::string run_on_host(const std::string& command);

  /// Waits for the agent's next start, and gives its process number on the machine.
  std::string await_agent(const Instance& instance);

  /// Makes the agent run shell text, and waits until it has.
  void order_agent(const Instance& instance, const std::string& command);

  /// The keeper and all below it.
  std::vector<pid_t> processes_of(const Instance& instance) const;

  /// Kills every process of the machine, as a reboot of the host does.
  void cut_power(const Instance& instance);

  void kill_and_await(pid_t process);

  std::string name;
  std::string model_uuid;
  TemporaryFolder scratch;
  async::Loop loop;
  async::SystemClock clock;
  Site site;
  std::unique_ptr<Provider> provider;
};

/// A zombie is not running.
bool is_running(pid_t process);

std::string name_of_process(pid_t process);

}  // namespace drover::provider
