#include <ifaddrs.h>
#include <netdb.h>

#include <array>

#include "base/text.hpp"
#include "provider/hosted/controller_address.hpp"
#include "provider/server/server_agent.hpp"
#include "provider/server/shell_step.hpp"
#include "provider/server/ssh_server.hpp"
#include "provider/server/tunnel.hpp"
#include "wire/networks.hpp"

namespace drover::provider {
namespace {

bool is_this_hosts_address(const std::string& address) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw errno_error("list the network interfaces");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, freeifaddrs);
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr) continue;
    std::array<char, NI_MAXHOST> text{};
    const socklen_t size =
        entry->ifa_addr->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
    const int failure =
        getnameinfo(entry->ifa_addr, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
    if (failure == 0 && address == text.data()) return true;
  }
  return false;
}

/// Empty if the site does not have the option.
std::string chosen_controller_address(const Site& site, const ControllerAddress& listening) {
  const auto option = site.options.find(controller_address_option);
  if (option == site.options.end() || option->second.empty()) return "";
  return listening.as_stated(option->second);
}

/// For a controller that listens on every address. Empty if the machine needs a tunnel.
Task<std::string> controller_as_seen_from(std::string instance, remote::SshTarget target,
                                          ControllerAddress controller) {
  const auto machine = reach_as_root(std::move(target));
  co_await machine->connect();
  ShellAnswers said = co_await run_shell_step(
      *machine, "ask where this connection comes from",
      fmt::format("echo \"client=${{SSH_CONNECTION%% *}}\"\n"
                  "if grep -qsF '\"{}\"' {}/{}; then echo tunnelled=yes; fi",
                  Tunnel::entrance_on(instance), server_agent_folder, wire::agent_config_file));
  const std::string& client = said["client"];
  if (said.contains("tunnelled") || !wire::is_ip_address(client)) co_return "";
  const ControllerAddress direct(controller.with_ip(client));
  // Loopback is where a proxy on the machine hands connections on.
  const bool works = !direct.is_loopback() && is_this_hosts_address(client) &&
                     (!wire::is_ipv6(client) || wire::is_ipv6(controller.host));
  co_return works ? direct.with_host(direct.host) : "";
}

}  // namespace

void check_controller_address_option(const Site& site) {
  chosen_controller_address(site, ControllerAddress("0.0.0.0:0"));
}

struct ControllerRoutes::Tunnels {
  explicit Tunnels(Site given) : site(std::move(given)) {}

  Task<void> keep(std::shared_ptr<Tunnel> tunnel) const { co_await tunnel->keep(site.clock); }

  Task<void> follow(async::Worker& keepers) {
    std::set<std::shared_ptr<Tunnel>> kept;
    for (;;) {
      std::erase_if(kept, [](const auto& tunnel) { return tunnel->is_closed(); });
      for (const auto& [instance, tunnel] : wanted) {
        if (kept.insert(tunnel).second) keepers.spawn(keep(tunnel));
      }
      co_await changed.wait();
    }
  }

  Task<std::string> open(std::string instance, remote::SshTarget target) {
    const ControllerAddress controller(site.controller_address);
    if (std::string chosen = chosen_controller_address(site, controller); !chosen.empty()) {
      co_return chosen;
    }
    std::string destination = site.controller_address;
    if (controller.is_wildcard()) {
      std::string direct = co_await controller_as_seen_from(instance, target, controller);
      if (!direct.empty()) co_return direct;
      destination = controller.with_host(wire::is_ipv6(controller.host) ? "[::1]" : "127.0.0.1");
    } else if (!controller.is_loopback()) {
      co_return destination;
    }

    if (!wanted.contains(instance)) {
      wanted[instance] = std::make_shared<Tunnel>(instance, target, destination);
      changed.notify();
    }
    const std::shared_ptr<Tunnel> tunnel = wanted.at(instance);
    tunnel->lead_to(std::move(target));
    co_await tunnel->await_open();
    co_return Tunnel::entrance_on(instance);
  }

  Site site;
  std::map<std::string, std::shared_ptr<Tunnel>> wanted;
  async::Signal changed;
};

ControllerRoutes::ControllerRoutes(const Site& site) : tunnels_(std::make_unique<Tunnels>(site)) {}

ControllerRoutes::~ControllerRoutes() = default;

Task<void> ControllerRoutes::run() {
  async::Worker keepers;
  co_await keepers.run(tunnels_->follow(keepers));
}

Task<std::string> ControllerRoutes::open(std::string instance, remote::SshTarget target) {
  return tunnels_->open(std::move(instance), std::move(target));
}

Task<void> ControllerRoutes::close(std::string instance) {
  const auto closed = tunnels_->wanted.extract(instance);
  if (closed) co_await closed.mapped()->close();
}

}  // namespace drover::provider
