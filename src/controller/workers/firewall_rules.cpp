#include "controller/workers/firewall_rules.hpp"

#include <algorithm>

namespace drover::controller {

wire::Ports wanted_ports(const model::State& state, const std::string& machine) {
  wire::Ports wanted;
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine))) {
    if (!state.get<model::Application>(unit->application).exposed) continue;
    for (const wire::uniter::Opening& opening : unit->openings) wanted.insert(opening.range);
  }
  return wanted;
}

wire::Ports without(const wire::Ports& ports, const wire::Ports& others) {
  wire::Ports rest;
  std::ranges::set_difference(ports, others, std::inserter(rest, rest.end()));
  return rest;
}

}  // namespace drover::controller
