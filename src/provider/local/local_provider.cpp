#include "provider/local/local_provider.hpp"

#include <unistd.h>

#include "base/digest.hpp"
#include "provider/agent_installation.hpp"
#include "provider/hosted/hosted_provider.hpp"
#include "provider/local/boot.hpp"
#include "provider/local/cgroup.hpp"
#include "provider/local/forwards.hpp"
#include "provider/local/identity_layer.hpp"
#include "provider/local/local_keeper.hpp"
#include "provider/local/subnet.hpp"
#include "remote/local_communicator.hpp"
#include "remote/operations.hpp"

namespace drover::provider {
namespace {

class LocalProvider final : public HostedProvider {
 public:
  LocalProvider(const Site& site, const std::string& model_uuid)
      : HostedProvider("local", {site.keeper_program, keep_local_command, fs::absolute(site.home)},
                       site, model_uuid) {}

  Guard guard() const override { return Guard::own; }
  std::string caveat() const override { return ""; }

  Task<void> try_a_machine() {
    const Instance instance = co_await start_instance({.machine = "0", .nonce = "trial"}, {});
    const auto machine = reach_local_machine(MachineFolder(model_folder() / instance.id));
    co_await remote::run_checked(*machine, "true");
  }

 private:
  std::string furnish(const MachineFolder& /*machine*/, const Tag& tag,
                      const std::string& /*public_address*/) override {
    if (taken_.empty()) {
      for (const MachineFolder& other : MachineFolder::all_in(model_folder())) {
        if (const auto record = other.record()) taken_.insert(record->addresses.private_address);
      }
    }
    std::string address = choose_private_address(parse_integer(tag.machine).value_or(0), taken_);
    taken_.insert(address);
    return address;
  }

  Task<void> install_agent_on(MachineFolder machine, wire::AgentConfig config) override {
    config.controller = controller_from_machines(config.controller);
    config.owns_system = true;
    const auto communicator = reach_local_machine(machine);
    co_await provider::install_agent(site().clock, *communicator,
                                     systemd_agent_service(local_agent_program, local_agent_folder),
                                     config);
  }

  void enforce_ports(const MachineFolder& machine, const wire::Ports& ports) const override {
    forward_exactly(machine, ports);
  }

  /// Mounts and namespaces go with the last process in them.
  void clear_away(const MachineFolder& machine) const override {
    remove_cgroup(cgroup_of(machine));
  }

  /// Private addresses, with those of machines that have no record yet.
  std::set<std::string> taken_;
};

Error local_unusable(const std::string& cause) {
  return Error(ErrorKind::not_supported, "the local provider cannot work on this host: {}", cause)
      .with_hint(
          "it needs root, namespaces, overlayfs, cgroup v2, and the packages systemd, slirp4netns "
          "and iproute2; `--provider plain` needs none of them");
}

}  // namespace

std::unique_ptr<Provider> open_local(const Site& site, const std::string& model_uuid) {
  return std::make_unique<LocalProvider>(site, model_uuid);
}

Task<void> check_local_usable(Site site) {
  if (geteuid() != 0) throw local_unusable("drover does not run as root");

  // The name is the same each time, so that this trial clears away one that was interrupted.
  LocalProvider trial(site, "trial-" + sha256(fs::absolute(site.home).string()).substr(0, 16));
  const auto outcome = co_await async::attempt(trial.try_a_machine());
  co_await trial.destroy();
  if (!outcome.ok()) throw local_unusable(outcome.error().message());
}

std::unique_ptr<remote::Communicator> reach_local_machine(const MachineFolder& machine) {
  const auto find_init = [machine] {
    if (const std::optional<pid_t> init = init_of(machine)) return *init;
    throw Error(ErrorKind::disconnected, "instance {} does not run", machine.id());
  };
  return std::make_unique<remote::LocalCommunicator>(remote::LocalTarget{.find_init = find_init});
}

}  // namespace drover::provider
