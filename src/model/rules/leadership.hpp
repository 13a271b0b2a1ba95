#pragma once

// Who leads an application. When a lease allows a move is the controller's to know.

#include "model/draft.hpp"

namespace drover::model {

void make_leader(Draft& draft, const Unit& unit);

/// Its oldest living unit whose instance has not ended, or null.
Ref<Unit> next_leader(const State& state, const std::string& application);

/// For a leader that runs no hook. It keeps the lead if no other unit can take it.
void resign(Draft& draft, const std::string& unit);

/// For a leader that is gone, and whose lease cannot be in use.
void pass_leadership_on(Draft& draft, const std::string& application);

/// Throws `denied` for any other unit.
void check_is_leader(const State& state, const std::string& unit);

void set_leader_settings(Draft& draft, const wire::uniter::SetLeaderSettings& request);

}  // namespace drover::model
