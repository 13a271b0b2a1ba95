#pragma once

// Refusals that several rules share. Each throws `refused`, with what to do instead.

#include <functional>

#include "model/state.hpp"

namespace drover::model {

bool is_being_emptied(const State& state);

/// Nothing is added to a model that is being emptied or destroyed.
void check_accepts_additions(const State& state);

const Application& living_application(const State& state, const std::string& name);

void check_not_protected(const Application& application);
void check_none_protected(const State& state);

/// A protected application also keeps its last unit. `is_going` picks the units being removed.
void check_keeps_a_unit(const State& state, const std::string& application,
                        const std::function<bool(const Unit&)>& is_going);
/// The same, for all the units of a machine.
void check_can_lose_units_on(const State& state, const std::string& machine);

/// Storage is destroyed only when the user says so.
void check_holds_no_storage(const State& state, const std::string& group);

}  // namespace drover::model
