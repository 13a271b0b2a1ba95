#pragma once

#include "agent/hooks/hook.hpp"
#include "base/text.hpp"
#include "wire/agent_facades.hpp"

namespace drover::agent {

// What a unit's charm has been told so far. It is stored, so fields are only ever added.

/// The versions of units' settings.
using Versions = std::map<std::string, std::int64_t, NaturalOrder>;

/// A relation from its `created` to its `broken`.
struct LocalRelation {
  RelationName name;
  Versions members;          ///< Those that have joined, as their last `changed` saw them.
  std::string changed_owed;  ///< The unit that has just joined.
  std::int64_t application_version = 0;

  bool operator==(const LocalRelation&) const = default;
};
DROVER_FIELDS(LocalRelation, name, members, changed_owed, application_version)

/// A hook that has begun and not yet succeeded.
struct PendingHook {
  Hook hook;
  bool running = false;
  int failures = 0;  ///< In a row, since the user last resolved it.
  std::string output;
  bool is_cancelled = false;

  bool operator==(const PendingHook&) const = default;
};
DROVER_FIELDS(PendingHook, hook, running, failures, output, is_cancelled)

struct LocalState {
  bool installed = false;
  bool started = false;
  std::string config_hash;
  std::map<int, LocalRelation> relations;
  std::optional<PendingHook> pending;
  std::optional<wire::uniter::Commit> unsent;  ///< A finished hook's writes.
  std::string charm_version;        ///< The one that `install` or `upgrade-charm` last ran with.
  std::int64_t leader_term = 0;     ///< The last in which it was elected.
  std::int64_t leader_version = 0;  ///< Of the leader's settings.
  std::set<std::string> storage;
  std::set<std::string> secret_events;  ///< The keys of those that it has been told.
  std::optional<Hook> postponed;        ///< It was pending when the pending `upgrade-charm` began.

  /// What the model should show.
  std::optional<wire::HookFailure> failure() const;
  bool operator==(const LocalState&) const = default;
};
DROVER_FIELDS(LocalState, installed, started, config_hash, relations, pending, unsent,
              charm_version, leader_term, leader_version, storage, secret_events, postponed)

enum class StepKind {
  begin,    ///< `hook` is about to run.
  fail,     ///< The pending hook failed, with `output`.
  forgive,  ///< The user asked for the pending hook to run again.
  finish,   ///< `hook` counts as done, and wrote `commit`.
  send,     ///< The controller has the unsent commit.
  cancel,   ///< As `fail`, but a user ended it.
  requeue,  ///< The pending hook asked for a reboot, and runs again after it.
  forget,   ///< The secret's event whose key is `output` is over.
};
BOOST_DESCRIBE_ENUM(StepKind, begin, fail, forgive, finish, send, cancel, requeue, forget)

/// The only way that a local state changes.
struct Step {
  StepKind kind = StepKind::begin;
  std::optional<Hook> hook;
  std::string output;
  std::optional<wire::uniter::Commit> commit;
};
DROVER_FIELDS(Step, kind, hook, output, commit)

void apply_step(LocalState& state, const Step& step);

}  // namespace drover::agent
