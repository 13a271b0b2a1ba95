#include "model/rules/cleanups.hpp"

#include <algorithm>
#include <functional>

#include "model/rules/healing.hpp"
#include "model/rules/life.hpp"
#include "model/rules/secrets.hpp"
#include "model/rules/storage.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

// Every function here that returns bool says whether it finished before the draft was full.

using Visit = std::function<bool(const std::string& key)>;

/// Visits a group's keys in order, from just after `cursor`. The visit may change the group.
bool walk(Draft& draft, const std::string& group, std::string& cursor, const Visit& visit) {
  for (;;) {
    const Keys& keys = draft->keys(group);
    const auto next = cursor.empty() ? keys.begin() : keys.upper_bound(cursor);
    if (next == keys.end()) return true;
    std::string key = *next;
    if (!draft.has_room() || !visit(key)) return false;
    cursor = std::move(key);
  }
}

/// For a visit that takes the key out of the group, so that no cursor need be kept.
bool drain(Draft& draft, const std::string& group, const Visit& visit) {
  std::string cursor;
  return walk(draft, group, cursor, visit);
}

bool expel_members(Draft& draft, const std::string& group) {
  return drain(draft, group, [&](const std::string& key) {
    const auto& member = draft->get<Member>(key);
    leave_scope(draft, member.unit, member.relation);
    return true;
  });
}

bool force_out_unit(Draft& draft, const std::string& unit);

bool force_out_units(Draft& draft, const std::string& group) {
  return drain(draft, group, [&](const std::string& unit) { return force_out_unit(draft, unit); });
}

bool force_out_unit(Draft& draft, const std::string& unit) {
  // Dying first, so that it enters nothing new between two steps.
  doom_unit(draft, unit);
  if (!force_out_units(draft, group::subordinates_of(unit))) return false;
  if (!expel_members(draft, group::memberships_of(unit))) return false;
  if (!draft->find<Unit>(unit)) return true;
  // Its settings and its application's leader's may not fit one transaction together.
  if (!draft.has_room()) return false;
  erase_unit(draft, unit, true);
  return true;
}

bool clean_application(Draft& draft, Cleanup& cleanup) {
  // If it is alive, it is a new one of the same name.
  const Ref<Application> application = draft->find<Application>(cleanup.target);
  if (!application || application->life == Life::alive) return true;

  // Units go first, so that each knows that it is the one departing when its relations end.
  const auto end_unit = [&](const std::string& unit) {
    if (cleanup.destroys_storage) doom_storage_of(draft, unit);
    if (cleanup.force) return force_out_unit(draft, unit);
    doom_unit(draft, unit);
    return true;
  };
  const auto end_relation = [&](const std::string& key) {
    doom_relation(draft, draft->get<Relation>(key).id, cleanup.force);
    return true;
  };
  return walk(draft, group::units_of(cleanup.target), cleanup.cursors["units"], end_unit) &&
         walk(draft, group::relations_of(cleanup.target), cleanup.cursors["relations"],
              end_relation);
}

bool clean_everything(Draft& draft, Cleanup& cleanup) {
  const auto end_storage = [&](const std::string& id) {
    doom_storage(draft, id);
    return true;
  };
  const auto end_application = [&](const std::string& application) {
    // A hook may yet add storage, which would keep its machine for ever.
    doom_application(draft, application, cleanup.force, true);
    return true;
  };
  // The other machines go with their last units.
  const auto end_empty_machine = [&](const std::string& machine) {
    if (draft->keys(group::units_on(machine)).empty()) doom_machine(draft, machine, cleanup.force);
    return true;
  };
  return walk(draft, group::all<Storage>(), cleanup.cursors["storage"], end_storage) &&
         walk(draft, group::all<Application>(), cleanup.cursors["applications"], end_application) &&
         walk(draft, group::all<Machine>(), cleanup.cursors["machines"], end_empty_machine);
}

bool clean_machine(Draft& draft, const std::string& machine) {
  if (!force_out_units(draft, group::units_on(machine))) return false;
  if (draft->find<Machine>(machine)) doom_machine(draft, machine, true);
  return true;
}

bool clean_subordinates(Draft& draft, Cleanup& cleanup) {
  std::set<std::string> principals;
  for (const auto& relation : draft->records<Relation>(group::relations_of(cleanup.target))) {
    if (relation->life != Life::alive || relation->scope != wire::Scope::container) continue;
    principals.insert(relation->side_facing(cleanup.target).application);
  }
  const auto end_if_unrelated = [&](const std::string& unit) {
    const std::string& principal = draft->get<Unit>(unit).principal;
    if (!principal.empty() && !principals.contains(wire::application_of(principal))) {
      doom_unit(draft, unit);
    }
    return true;
  };
  return walk(draft, group::units_of(cleanup.target), cleanup.cursors["units"], end_if_unrelated);
}

bool clean_replacement(Draft& draft, Cleanup& cleanup) {
  const Ref<Machine> machine = draft->find<Machine>(cleanup.target);
  if (!machine || (machine->fate == Fate::running && !cleanup.force)) return true;
  const auto replace_or_expel = [&](const std::string& name) {
    const auto& unit = draft->get<Unit>(name);
    if (unit.life != Life::alive) return force_out_unit(draft, name);
    const bool is_replaced =
        cleanup.force ? unit.principal.empty() : why_not_replaced(draft.state(), unit).empty();
    if (!is_replaced) return expel_members(draft, group::memberships_of(name));
    add_replacement(draft, unit);
    return force_out_unit(draft, name);
  };
  if (!walk(draft, group::units_on(machine->id), cleanup.cursors["units"], replace_or_expel)) {
    return false;
  }
  end_machine_if_unused(draft, machine->id, true);
  return true;
}

template <typename Record>
bool erase_all(Draft& draft, const std::string& group) {
  return drain(draft, group, [&](const std::string& key) {
    draft.erase<Record>(key);
    return true;
  });
}

bool clean_belongings(Draft& draft, Cleanup& cleanup) {
  const std::string& gone = cleanup.target;
  const auto disown = [&](const std::string& id) {
    disown_secret(draft, id, gone);
    return true;
  };
  const auto end_resource = [&](const std::string& key) {
    const auto& resource = draft->get<Resource>(key);
    discard_blob(draft, resource.blob, resource.chunks);
    draft.erase<Resource>(key);
    return true;
  };
  return walk(draft, group::secrets_for(wire::application_of(gone)), cleanup.cursors["secrets"],
              disown) &&
         erase_all<SecretReader>(draft, group::readings_by(gone)) &&
         drain(draft, group::resources_of(gone), end_resource);
}

bool clean_charm(Draft& draft, const std::string& id) {
  const Ref<Charm> charm = draft->find<Charm>(id);
  if (charm && draft->keys(group::users_of(id)).empty()) {
    draft.erase<Charm>(id);
    discard_blob(draft, charm->blob, charm->chunks);
  }
  return true;
}

bool clean_blob(Draft& draft, Cleanup& cleanup) {
  while (cleanup.chunks > 0 && draft.has_room()) {
    draft.write_chunk(cleanup.target, --cleanup.chunks, std::nullopt);
  }
  return cleanup.chunks == 0;
}

bool work_on(Draft& draft, Cleanup& cleanup) {
  switch (cleanup.kind) {
    case CleanupKind::everything:
      return clean_everything(draft, cleanup);
    case CleanupKind::application:
      return clean_application(draft, cleanup);
    case CleanupKind::unit:
      return force_out_unit(draft, cleanup.target);
    case CleanupKind::machine:
      return clean_machine(draft, cleanup.target);
    case CleanupKind::relation:
      return expel_members(draft, group::members_of(std::stoi(cleanup.target)));
    case CleanupKind::subordinates:
      return clean_subordinates(draft, cleanup);
    case CleanupKind::members:
      return erase_all<Member>(draft, group::settings_of(std::stoi(cleanup.target)));
    case CleanupKind::charm:
      return clean_charm(draft, cleanup.target);
    case CleanupKind::blob:
      return clean_blob(draft, cleanup);
    case CleanupKind::replacement:
      return clean_replacement(draft, cleanup);
    case CleanupKind::belongings:
      return clean_belongings(draft, cleanup);
    case CleanupKind::secret:
      return erase_all<SecretRevision>(draft, group::revisions_of(cleanup.target)) &&
             erase_all<SecretReader>(draft, group::readers_of(cleanup.target));
  }
  throw Error(ErrorKind::internal, "unknown kind of cleanup");
}

}  // namespace

void clean_up_step(Draft& draft, const std::string& key) {
  const Ref<Cleanup> stored = draft->find<Cleanup>(key);
  if (!stored) return;
  Cleanup cleanup = *stored;
  if (work_on(draft, cleanup)) {
    draft.erase<Cleanup>(key);
  } else {
    ++cleanup.steps;
    draft.put(std::move(cleanup));
  }
}

}  // namespace drover::model
