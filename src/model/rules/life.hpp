#pragma once

// How things go: alive, dying, dead, removed. Each step brings on whatever was waiting for it, so
// a relation goes with its last member, and an application with its last unit and relation.
// Taking a step twice does nothing.

#include "model/draft.hpp"

namespace drover::model {

// Making things dying. These make none of the checks that a user's request gets.

void doom_unit(Draft& draft, const std::string& unit);
void doom_relation(Draft& draft, int relation, bool force);
void doom_application(Draft& draft, const std::string& application, bool force,
                      bool destroys_storage = false);
void doom_model(Draft& draft, bool force);

/// For a machine with no units. With `force`, or if no agent ever ran there, it is dead at once.
void doom_machine(Draft& draft, const std::string& machine, bool force);

/// A machine goes with its last unit, unless living storage keeps it.
void end_machine_if_unused(Draft& draft, const std::string& machine, bool force);

// Winding down.

void leave_scope(Draft& draft, const std::string& unit, int relation);

/// Does nothing while the unit is alive, in a relation, or has subordinates.
void ensure_unit_dead(Draft& draft, const std::string& unit);

/// Returns false while the machine is alive or has units.
bool ensure_machine_dead(Draft& draft, const std::string& machine);

// Removing.

/// For a unit that is in no relation and has no subordinates. Its machine goes too, if that
/// leaves it empty.
void erase_unit(Draft& draft, const std::string& unit, bool force);

/// These throw `refused` for one that is not dead.
void remove_dead_unit(Draft& draft, const std::string& unit);
void remove_dead_machine(Draft& draft, const std::string& machine);

/// Asks the cleaner for work. What was forced stays forced.
void schedule_cleanup(Draft& draft, CleanupKind kind, const std::string& target,
                      bool force = false);
/// Has the cleaner delete the chunks of a charm's archive or a resource.
void discard_blob(Draft& draft, const std::string& blob, int chunks);

}  // namespace drover::model
