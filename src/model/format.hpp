#pragma once

// The format of a store's keys and records, whichever kind of store holds them.

#include <functional>

#include "store/store.hpp"

namespace drover::model {

/// Holds the format's number. A store without it has the first.
constexpr const char* format_key = "format";
constexpr int first_format = 1;

/// It is there from a restore's first write until its last.
constexpr const char* restoring_key = "restoring";

/// Takes a store from one format to the next. A crash may cut it short anywhere, and it then runs
/// again from its beginning, so it must pass over what it has done.
using Migration = std::function<Task<void>(store::Store&)>;
using Migrations = std::vector<Migration>;

/// In order, from the first format. Steps are only ever added at the end.
Migrations released_migrations();

/// Throws `not_supported` for a format beyond the last step. `what` has that format.
void check_format(const std::string& what, int format,
                  const Migrations& steps = released_migrations());

/// Writes nothing. Throws for a store that is too new, or that a restore has not finished.
Task<int> usable_format(store::Store& store, Migrations steps = released_migrations());

/// Takes the steps that a usable store has yet to take.
Task<void> migrate(store::Store& store, Migrations steps = released_migrations());

}  // namespace drover::model
