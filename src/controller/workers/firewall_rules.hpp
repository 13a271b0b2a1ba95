#pragma once

#include "model/state.hpp"

namespace drover::controller {

/// A port is open exactly while some unit of an exposed application on the machine has opened it.
wire::Ports wanted_ports(const model::State& state, const std::string& machine);

/// The ranges in `ports` that are not in `others`.
wire::Ports without(const wire::Ports& ports, const wire::Ports& others);

}  // namespace drover::controller
