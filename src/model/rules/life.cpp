#include "model/rules/life.hpp"
#include "model/rules/healing.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/releases.hpp"
#include "model/rules/storage.hpp"

namespace drover::model {
namespace {

template <typename Record>
void advance(Draft& draft, const std::string& key, Life life) {
  draft.edit<Record>(key, [life](Record& record) { record.life = std::max(record.life, life); });
}

/// From now on the provider is to stop it, so what it said of starting it is past.
void make_machine_dead(Draft& draft, const std::string& machine) {
  if (draft->get<Machine>(machine).life == Life::dead) return;
  draft.edit<Machine>(machine, [](Machine& record) {
    record.life = Life::dead;
    record.error.clear();
    record.failures = 0;
  });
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
  draft.erase<Leadership>(name);
  draft.erase<Rollout>(name);
  draft.erase<ApplicationReport>(name);
  forget_releases(draft, name);
  if (!draft->keys(group::secrets_for(name)).empty() ||
      !draft->keys(group::resources_of(name)).empty()) {
    schedule_cleanup(draft, CleanupKind::belongings, name);
  }
  end_model_if_empty(draft);
}

void erase_relation_if_done(Draft& draft, int id) {
  const Ref<Relation> relation = draft->find<Relation>(std::to_string(id));
  if (relation->life == Life::alive || !draft->keys(group::members_of(id)).empty()) return;

  draft.erase<Relation>(relation->key());
  if (!draft->keys(group::settings_of(id)).empty()) {
    schedule_cleanup(draft, CleanupKind::members, relation->key());
  }
  for (const wire::Side& side : relation->sides) {
    draft.erase<ApplicationBag>(Member::key_of(id, side.application));
    erase_application_if_done(draft, side.application);
  }
}

/// A unit that was forced out may still be in a hook, sure that it leads.
void end_lead(Draft& draft, const Unit& unit, bool force) {
  if (!draft->is_leader(unit.name)) return;
  if (!force) return pass_leadership_on(draft, unit.application);
  draft.edit<Leadership>(unit.application, [](Leadership& leadership) {
    leadership.unit.clear();
    leadership.is_vacant = true;
  });
}

/// One that was made for units which have all left instead would stay empty for ever.
void end_successor_if_unused(Draft& draft, const std::string& machine) {
  if (!draft->keys(group::units_on(machine)).empty()) return;
  const Ref<Machine> successor = draft->find<Machine>(draft->get<Machine>(machine).successor);
  if (successor && successor->life == Life::alive)
    end_machine_if_unused(draft, successor->id, false);
}

}  // namespace

void doom_unit(Draft& draft, const std::string& unit) {
  const Ref<Unit> record = draft->find<Unit>(unit);
  if (!record) return;
  // Where no agent has ever run, there is nothing to wind down and nobody to do it.
  if (!draft->get<Machine>(record->machine).started) return erase_unit(draft, unit, false);

  if (record->life == Life::alive && draft->get<Machine>(record->machine).fate != Fate::running) {
    schedule_cleanup(draft, CleanupKind::unit, unit, true);
  }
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

void doom_application(Draft& draft, const std::string& application, bool force,
                      bool destroys_storage) {
  if (draft->get<Application>(application).life == Life::alive) {
    // A forced cleanup may be left from an earlier application of this name.
    draft.erase<Cleanup>(Cleanup{.kind = CleanupKind::application, .target = application}.key());
  } else if (!force && !destroys_storage) {
    return;
  }
  advance<Application>(draft, application, Life::dying);
  schedule_cleanup(draft, CleanupKind::application, application, force);
  if (destroys_storage) {
    draft.edit<Cleanup>(Cleanup{.kind = CleanupKind::application, .target = application}.key(),
                        [](Cleanup& cleanup) { cleanup.destroys_storage = true; });
  }
  erase_application_if_done(draft, application);
}

void doom_machine(Draft& draft, const std::string& machine, bool force) {
  const auto& record = draft->get<Machine>(machine);
  const bool has_agent = record.started && record.fate == Fate::running;
  if (!has_agent || force) return make_machine_dead(draft, machine);
  advance<Machine>(draft, machine, Life::dying);
}

void end_machine_if_unused(Draft& draft, const std::string& machine, bool force) {
  if (!draft->keys(group::units_on(machine)).empty()) return;
  const bool is_kept = draft->get<Machine>(machine).life == Life::alive &&
                       !living_storage(draft.state(), group::storage_on(machine)).empty();
  if (!is_kept) doom_machine(draft, machine, force);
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
  make_machine_dead(draft, machine);
  return true;
}

void erase_unit(Draft& draft, const std::string& unit, bool force) {
  const auto& record = draft->get<Unit>(unit);
  draft.erase<Unit>(record.name);
  draft.erase<Report>(record.name);
  draft.erase<UnitState>(record.name);
  end_lead(draft, record, force);
  for (const Ref<Storage>& storage : draft->records<Storage>(group::storage_of(record.name))) {
    release_storage(draft, record.name, storage->id);
  }
  if (!draft->keys(group::secrets_for(record.application)).empty() ||
      !draft->keys(group::readings_by(record.name)).empty()) {
    schedule_cleanup(draft, CleanupKind::belongings, record.name);
  }
  end_machine_if_unused(draft, record.machine, force);
  end_successor_if_unused(draft, record.machine);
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
  for (const Ref<Storage>& storage : draft->records<Storage>(group::storage_on(machine))) {
    draft.erase<Storage>(storage->id);
  }
  review_healing_halt(draft);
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
    cleanup.destroys_storage = earlier->destroys_storage;
  }
  draft.put(std::move(cleanup));
}

void discard_blob(Draft& draft, const std::string& blob, int chunks) {
  draft.put(Cleanup{.kind = CleanupKind::blob, .target = blob, .chunks = chunks});
}

}  // namespace drover::model
