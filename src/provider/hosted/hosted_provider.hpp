#pragma once

#include "async/semaphore.hpp"
#include "base/random.hpp"
#include "provider/hosted/machine_folder.hpp"
#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

/// What providers share whose machines are on the controller's own host: each machine is a
/// folder, a loopback address and a keeper process.
class HostedProvider : public Provider {
 public:
  void check_constraints(const wire::Constraints& constraints) const final;
  Task<bool> has_ended(std::string instance) final;
  Task<void> revive(std::string instance) final;
  Task<Instance> start_instance(Tag tag, Demand demand) final;
  Task<void> stop_instance(std::string instance) final;
  Task<std::vector<Instance>> instances() final;
  Task<void> install_agent(std::string instance, wire::AgentConfig config) final;
  Task<void> set_firewall(std::string instance, Firewall firewall) final;
  Task<void> destroy() final;

 protected:
  /// `keeper_argv` keeps the machine whose folder is added to it.
  HostedProvider(std::string name, std::vector<std::string> keeper_argv, const Site& site,
                 const std::string& model_uuid);

  const Site& site() const { return site_; }
  const fs::path& model_folder() const { return model_folder_; }

 private:
  /// Readies a new machine's folder, and gives the machine's private address.
  virtual std::string furnish(const MachineFolder& machine, const Tag& tag,
                              const std::string& public_address) = 0;

  virtual Task<void> install_agent_on(MachineFolder machine, wire::AgentConfig config) = 0;

  // These two may block, and run off the loop.

  /// Makes exactly these ports answer, if the machine runs.
  virtual void enforce_ports(const MachineFolder& machine, const wire::Ports& ports) const = 0;

  /// Removes what a stopped machine has outside its folder.
  virtual void clear_away(const MachineFolder& machine) const = 0;

  MachineFolder folder_of(const std::string& instance) const;
  Task<void> share_agent_program();
  Task<void> create(MachineFolder machine, Tag tag);
  Task<void> ensure_running(MachineFolder machine, const Descriptor& lock);

  std::string name_;
  std::vector<std::string> keeper_argv_;
  Site site_;
  fs::path model_folder_;
  SecureRandom random_;
  async::Semaphore sharing_{1};
  bool agent_program_shared_ = false;
};

}  // namespace drover::provider
