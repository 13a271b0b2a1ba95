#include "controller/workers/firewall_rules.hpp"

#include "model/model_config.hpp"

namespace drover::controller {

provider::Firewall wanted_firewall(const model::State& state, const std::string& machine) {
  provider::Firewall wanted;
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine))) {
    const auto& application = state.get<model::Application>(unit->application);
    if (!application.exposed) continue;
    const wire::Networks& sources =
        application.exposed_to.empty() ? wire::everywhere() : application.exposed_to;
    for (const wire::uniter::Opening& opening : unit->openings) {
      wanted.admitted[opening.range].insert(sources.begin(), sources.end());
    }
  }
  return wanted;
}

provider::Firewall wanted_table(const model::State& state, const std::string& machine,
                                const std::set<std::string>& peers) {
  provider::Firewall wanted = wanted_firewall(state, machine);
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine))) {
    for (const wire::uniter::Opening& opening : unit->openings)
      wanted.guarded.insert(opening.range);
  }
  // A machine with nothing to guard need not hear of every machine that comes and goes.
  if (!wanted.guarded.empty()) wanted.peers = peers;
  return wanted;
}

void check_firewall_choice(const JsonObject& changes, provider::Guard guard) {
  const Json* choice = changes.if_contains(model::firewall_key);
  if (choice == nullptr || *choice != "nftables" || guard == provider::Guard::nftables) return;
  throw Error(ErrorKind::refused, "firewall=nftables is for the providers pool and lxd")
      .with_hint("{}", guard == provider::Guard::own
                           ? "this provider has a firewall of its own, which is always on"
                           : "this provider's machines can have no firewall");
}

std::set<std::string> peer_addresses(const model::State& state) {
  std::set<std::string> peers;
  for (const auto& machine : state.records<model::Machine>()) {
    for (const std::string& address :
         {machine->addresses.private_address, machine->addresses.public_address}) {
      if (wire::is_ip_address(address)) peers.insert(address);
    }
  }
  return peers;
}

}  // namespace drover::controller
