#include "provider/plain/plain_provider.hpp"

#include "provider/agent_installation.hpp"
#include "provider/hosted/controller_address.hpp"
#include "provider/hosted/hosted_provider.hpp"
#include "provider/plain/plain_keeper.hpp"
#include "remote/local_communicator.hpp"

namespace drover::provider {
namespace {

class PlainProvider final : public HostedProvider {
 public:
  PlainProvider(const Site& site, const std::string& model_uuid)
      : HostedProvider("plain", {site.keeper_program, keep_plain_command}, site, model_uuid) {}

  Guard guard() const override { return Guard::none; }

  std::string caveat() const override {
    return "plain machines are folders on this host, with no isolation, no firewall and no root "
           "of their own";
  }

 private:
  std::string furnish(const MachineFolder& machine, const Tag& /*tag*/,
                      const std::string& public_address) override {
    make_private_folder(plain_agent_folder(machine));
    return public_address;
  }

  Task<void> install_agent_on(MachineFolder machine, wire::AgentConfig config) override {
    const ControllerAddress controller(config.controller);
    if (controller.is_wildcard()) config.controller = controller.with_host("127.0.0.1");
    config.owns_system = false;

    const std::optional<pid_t> keeper = machine.keeper();
    if (!keeper) throw Error(ErrorKind::disconnected, "instance {} has stopped", machine.id());
    remote::LocalCommunicator host;
    co_await provider::install_agent(
        site().clock, host,
        {.folder = plain_agent_folder(machine), .restart = restart_agent_command(*keeper)}, config);
  }

  // There is no firewall, so ports are only recorded; and nothing lies outside the folder.
  void enforce_ports(const MachineFolder& /*machine*/,
                     const wire::Ports& /*ports*/) const override {}
  void clear_away(const MachineFolder& /*machine*/) const override {}
};

}  // namespace

std::unique_ptr<Provider> open_plain(const Site& site, const std::string& model_uuid) {
  return std::make_unique<PlainProvider>(site, model_uuid);
}

}  // namespace drover::provider
