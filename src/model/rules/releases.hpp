#pragma once

// How a change of charm or config reaches an application's units.

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// The most units that take a change together, whatever the batch: they share a transaction.
constexpr int largest_batch = 50;

/// Makes a release of the application's charm and config as they now are, unless that would change
/// nothing. With a batch, it begins a rollout.
void release_changes(Draft& draft, const std::string& application, bool refreshes,
                     std::optional<int> batch_once);

void roll_back(Draft& draft, const wire::client::Rollback& request);

/// Whether the newest release holds what a rollback would bring back.
bool is_rolled_back(const State& state, const Application& application);

/// Whether the unit has yet to be given what the newest release holds.
bool is_behind(const State& state, const Unit& unit);

/// Gives the newest release to the next units, or ends the rollout if none is left.
void advance_rollout(Draft& draft, const std::string& application);

/// Those below the floor, but for the one that a rollback needs. For a removed application, all.
void forget_releases(Draft& draft, const std::string& application);

}  // namespace drover::model
