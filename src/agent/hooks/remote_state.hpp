#pragma once

#include "agent/hooks/local_state.hpp"
#include "wire/session_facades.hpp"

namespace drover::agent {

/// The other units in a relation's scope.
struct RemoteMembers {
  Versions now;
  Versions at_start;  ///< As the uniter first found them, which shows what it missed while down.
};

/// The latest that a uniter has heard of its unit.
struct RemoteState {
  wire::uniter::UnitView view;
  std::string config_hash;
  JsonObject model_config;
  std::map<int, RemoteMembers> members;  ///< Only of relations whose watcher has spoken.
  bool retry_is_due = false;             ///< A failed hook's back-off has passed.
  bool status_is_due = false;
  Timestamp now = 0;

  bool retries_hooks() const;
  Duration status_interval() const;

  /// Differs after each refresh.
  std::string charm_version() const { return fmt::format("{} {}", view.charm_id, view.generation); }

  /// Whether the unit takes part in the relation's hooks, and goes on doing so.
  bool is_live(const wire::uniter::RelationView& relation) const;

  /// To be called after a change of `view`.
  void hash_config();

  /// `is_first` says that the event lists every member.
  void take_members(int relation, const wire::RelationUnitsChange& change, bool is_first);
};

}  // namespace drover::agent
