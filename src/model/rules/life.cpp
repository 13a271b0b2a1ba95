#include "model/rules/life.hpp"

namespace drover::model {
namespace {

template <typename Record>
void advance(Draft& draft, const std::string& key, Life life) {
  draft.edit<Record>(key, [life](Record& record) { record.life = std::max(record.life, life); });
}

void end_model_if_empty(Draft& draft) {
  if (draft->info().life == Life::dying && draft->keys(group::all<Application>()).empty() &&
      draft->keys(group::all<Machine>()).empty()) {
    advance<Info>(draft, only, Life::dead);
  }
}

void erase_application_if_done(Draft& draft, const std::string& name) {
  const Ref<Application> application = draft->find<Application>(name);
  if (!application || application->life == Life::alive) return;
  if (!draft->keys(group::units_of(name)).empty()) return;
  if (!draft->keys(group::relations_of(name)).empty()) return;

  draft.erase<Application>(name);
  draft.erase<Config>(name);
  schedule_cleanup(draft, CleanupKind::charm, application->charm);
  end_model_if_empty(draft);
}

void erase_relation_if_done(Draft& draft, int id) {
  const Ref<Relation> relation = draft->find<Relation>(std::to_string(id));
  if (relation->life == Life::alive || !draft->keys(group::members_of(id)).empty()) return;

  draft.erase<Relation>(relation->key());
  if (!draft->keys(group::settings_of(id)).empty()) {
    schedule_cleanup(draft, CleanupKind::members, relation->key());
  }
  for (const wire::Side& side : relation->sides) erase_application_if_done(draft, side.application);
}

}  // namespace

void doom_unit(Draft& draft, const std::string& unit) {
  const Ref<Unit> record = draft->find<Unit>(unit);
  if (!record) return;
  // Where no agent has ever run, there is nothing to wind down and nobody to do it.
  if (!draft->get<Machine>(record->machine).started) return erase_unit(draft, unit, false);

  advance<Unit>(draft, unit, Life::dying);
  for (const Ref<Unit>& subordinate : draft->records<Unit>(group::subordinates_of(unit))) {
    advance<Unit>(draft, subordinate->name, Life::dying);
  }
}

void doom_relation(Draft& draft, int relation, bool force) {
  const Ref<Relation> record = draft->find<Relation>(std::to_string(relation));
  if (!record) return;
  if (record->life == Life::alive && record->scope == wire::Scope::container) {
    for (const wire::Side& side : record->sides) {
      if (!draft->get<Application>(side.application).subordinate) continue;
      schedule_cleanup(draft, CleanupKind::subordinates, side.application);
    }
  }
  advance<Relation>(draft, record->key(), Life::dying);
  if (force) schedule_cleanup(draft, CleanupKind::relation, record->key(), true);
  erase_relation_if_done(draft, relation);
}

void doom_application(Draft& draft, const std::string& application, bool force) {
  if (draft->get<Application>(application).life == Life::alive) {
    // A forced cleanup may be left from an earlier application of this name.
    draft.erase<Cleanup>(Cleanup{.kind = CleanupKind::application, .target = application}.key());
  } else if (!force) {
    return;
  }
  advance<Application>(draft, application, Life::dying);
  schedule_cleanup(draft, CleanupKind::application, application, force);
  erase_application_if_done(draft, application);
}

void doom_machine(Draft& draft, const std::string& machine, bool force) {
  const bool has_agent = draft->get<Machine>(machine).started;
  advance<Machine>(draft, machine, has_agent && !force ? Life::dying : Life::dead);
}

void leave_scope(Draft& draft, const std::string& unit, int relation) {
  const Ref<Member> member = draft->find<Member>(Member::key_of(relation, unit));
  if (!member || !member->in_scope) return;
  draft.edit<Member>(member->key(), [](Member& record) { record.in_scope = false; });
  erase_relation_if_done(draft, relation);
}

void ensure_unit_dead(Draft& draft, const std::string& unit) {
  if (draft->get<Unit>(unit).life == Life::alive) return;
  if (!draft->keys(group::memberships_of(unit)).empty()) return;
  if (!draft->keys(group::subordinates_of(unit)).empty()) return;
  advance<Unit>(draft, unit, Life::dead);
}

bool ensure_machine_dead(Draft& draft, const std::string& machine) {
  if (draft->get<Machine>(machine).life == Life::alive) return false;
  if (!draft->keys(group::units_on(machine)).empty()) return false;
  advance<Machine>(draft, machine, Life::dead);
  return true;
}

void erase_unit(Draft& draft, const std::string& unit, bool force) {
  const auto& record = draft->get<Unit>(unit);
  draft.erase<Unit>(record.name);
  draft.erase<Report>(record.name);
  if (draft->keys(group::units_on(record.machine)).empty()) {
    doom_machine(draft, record.machine, force);
  }
  erase_application_if_done(draft, record.application);
}

void remove_dead_unit(Draft& draft, const std::string& unit) {
  const Ref<Unit> record = draft->find<Unit>(unit);
  if (!record) return;
  if (record->life != Life::dead) throw Error(ErrorKind::refused, "unit {} is not dead", unit);
  erase_unit(draft, unit, false);
}

void remove_dead_machine(Draft& draft, const std::string& machine) {
  const Ref<Machine> record = draft->find<Machine>(machine);
  if (!record) return;
  if (record->life != Life::dead) {
    throw Error(ErrorKind::refused, "machine {} is not dead", machine);
  }
  draft.erase<Machine>(machine);
  end_model_if_empty(draft);
}

void doom_model(Draft& draft, bool force) {
  advance<Info>(draft, only, Life::dying);
  schedule_cleanup(draft, CleanupKind::everything, "", force);
  end_model_if_empty(draft);
}

void schedule_cleanup(Draft& draft, CleanupKind kind, const std::string& target, bool force) {
  Cleanup cleanup{.kind = kind, .target = target, .force = force};
  if (const Ref<Cleanup> earlier = draft->find<Cleanup>(cleanup.key())) {
    cleanup.force = cleanup.force || earlier->force;
  }
  draft.put(std::move(cleanup));
}

}  // namespace drover::model
