#pragma once

// What becomes of the units of a machine that has ended or is replaced.

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// The provider has confirmed that these instances have ended. `healed_lately` others ended just
/// before them. Halts healing if they are too many.
void note_ended(Draft& draft, const std::vector<std::string>& machines, std::size_t healed_lately);

/// Whether `heal` would do anything.
bool is_ready_to_heal(const State& state, const Machine& machine);

/// Has the cleaner replace the units that may be replaced, and take the others out of their
/// relations.
void heal(Draft& draft, const std::string& machine);

/// Why healing leaves this unit as it is, reading on from its name. Empty if it is replaced.
std::string why_not_replaced(const State& state, const Unit& unit);

/// Adds a unit in this one's place, on its machine's successor.
void add_replacement(Draft& draft, const Unit& unit);

/// A user's request. The old agent is revoked at once. Gives the new machine, or "" if all units of
/// the old one are leaving anyway.
std::string replace_machine(Draft& draft, const wire::client::Remove& request);

/// Lifts a halt that has nothing left to guard.
void review_healing_halt(Draft& draft);

}  // namespace drover::model
