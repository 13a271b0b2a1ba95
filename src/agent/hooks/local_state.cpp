#include "agent/hooks/local_state.hpp"

namespace drover::agent {
namespace {

void note_hook_done(LocalState& state, const Hook& hook) {
  const auto relation = [&]() -> LocalRelation& {
    return state.relations.at(hook.relation.value().id);
  };
  switch (hook.kind) {
    case HookKind::install:
    case HookKind::remove:
      state.installed = hook.kind == HookKind::install;
      state.charm_version = hook.charm_version;
      break;
    case HookKind::upgrade_charm:
      state.charm_version = hook.charm_version;
      state.config_hash.clear();
      break;
    case HookKind::update_status:
      break;
    case HookKind::leader_elected:
      state.leader_term = hook.version;
      break;
    case HookKind::leader_settings_changed:
      state.leader_version = hook.version;
      break;
    case HookKind::storage_attached:
      state.storage.insert(hook.storage);
      break;
    case HookKind::storage_detaching:
      state.storage.erase(hook.storage);
      break;
    case HookKind::secret_changed:
    case HookKind::secret_rotate:
    case HookKind::secret_expired:
    case HookKind::secret_remove:
      state.secret_events.insert(hook.secret.value().key());
      break;
    case HookKind::start:
    case HookKind::stop:
      state.started = hook.kind == HookKind::start;
      break;
    case HookKind::config_changed:
      state.config_hash = hook.config_hash;
      break;
    case HookKind::relation_created:
      state.relations[hook.relation.value().id] = {.name = hook.relation.value()};
      break;
    case HookKind::relation_joined:
      relation().members[hook.remote_unit] = 0;
      relation().changed_owed = hook.remote_unit;
      break;
    case HookKind::relation_changed:
      if (hook.remote_unit.empty()) {
        relation().application_version = hook.version;
      } else {
        relation().members[hook.remote_unit] = hook.version;
      }
      relation().changed_owed.clear();
      break;
    case HookKind::relation_departed:
      relation().members.erase(hook.remote_unit);
      break;
    case HookKind::relation_broken:
      state.relations.erase(hook.relation.value().id);
      break;
  }
}

void make_way_for(LocalState& state, const Hook& hook) {
  if (state.pending && state.pending->hook.kind != hook.kind) state.postponed = state.pending->hook;
}

}  // namespace

std::optional<wire::HookFailure> LocalState::failure() const {
  if (!pending || pending->failures == 0) return std::nullopt;
  return wire::HookFailure{pending->hook.name(), pending->failures, pending->output,
                           pending->is_cancelled};
}

void apply_step(LocalState& state, const Step& step) {
  switch (step.kind) {
    case StepKind::begin:
      make_way_for(state, step.hook.value());
      if (!state.pending) state.pending.emplace();
      state.pending->hook = step.hook.value();
      state.pending->running = true;
      break;
    case StepKind::requeue:
      state.pending.value() = {.hook = state.pending.value().hook};
      break;
    case StepKind::forget:
      state.secret_events.erase(step.output);
      break;
    case StepKind::fail:
    case StepKind::cancel:
      state.pending.value().is_cancelled = step.kind == StepKind::cancel;
      state.pending.value().running = false;
      state.pending.value().output = step.output;
      ++state.pending.value().failures;
      break;
    case StepKind::forgive:
      state.pending.value().failures = 0;
      break;
    case StepKind::finish:
      make_way_for(state, step.hook.value());  // One that the charm lacks has no `begin`.
      note_hook_done(state, step.hook.value());
      state.pending.reset();
      if (state.postponed) state.pending = PendingHook{.hook = *state.postponed};
      state.postponed.reset();
      state.unsent = step.commit;
      break;
    case StepKind::send:
      state.unsent.reset();
      break;
  }
}

}  // namespace drover::agent
