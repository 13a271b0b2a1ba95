#pragma once

#include "model/state.hpp"
#include "provider/firewall.hpp"

namespace drover::controller {

/// A port is admitted exactly while some unit of an exposed application on the machine has opened
/// it, from the networks of all such applications.
provider::Firewall wanted_firewall(const model::State& state, const std::string& machine);

/// The same as a table on the machine, which guards every port that a unit has opened.
provider::Firewall wanted_table(const model::State& state, const std::string& machine,
                                const std::set<std::string>& peers);

/// Throws `refused` if changes to the model config ask for a firewall that there cannot be.
void check_firewall_choice(const JsonObject& changes, provider::Guard guard);

/// The IP addresses of the model's machines.
std::set<std::string> peer_addresses(const model::State& state);

}  // namespace drover::controller
