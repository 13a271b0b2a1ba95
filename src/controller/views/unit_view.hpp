#pragma once

#include "model/state.hpp"
#include "wire/agent_facades.hpp"
#include "wire/client_facade.hpp"

namespace drover::controller {

// What agents are shown of the model.

wire::uniter::UnitView view_of_unit(const model::State& state, const std::string& name);

wire::deployer::Assignments assignments_of(const model::State& state, const std::string& machine);

wire::uniter::GoalState goal_state_of(const model::State& state, const std::string& name);

/// For the user: what the unit's hook tools would show.
std::vector<wire::client::RelationContents> relation_contents_of(const model::State& state,
                                                                 const std::string& name);

}  // namespace drover::controller
