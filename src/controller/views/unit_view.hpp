#pragma once

#include "model/state.hpp"
#include "wire/agent_facades.hpp"

namespace drover::controller {

// What agents are shown of the model.

wire::uniter::UnitView view_of_unit(const model::State& state, const std::string& name);

wire::deployer::Assignments assignments_of(const model::State& state, const std::string& machine);

}  // namespace drover::controller
