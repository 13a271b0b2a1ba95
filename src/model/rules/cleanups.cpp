#include "model/rules/cleanups.hpp"

#include <algorithm>
#include <functional>

#include "model/rules/life.hpp"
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
  if (draft->find<Unit>(unit)) erase_unit(draft, unit, true);
  return true;
}

bool clean_application(Draft& draft, Cleanup& cleanup) {
  // If it is alive, it is a new one of the same name.
  const Ref<Application> application = draft->find<Application>(cleanup.target);
  if (!application || application->life == Life::alive) return true;

  // Units go first, so that each knows that it is the one departing when its relations end.
  const auto end_unit = [&](const std::string& unit) {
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
  const auto end_application = [&](const std::string& application) {
    doom_application(draft, application, cleanup.force);
    return true;
  };
  // The other machines go with their last units.
  const auto end_empty_machine = [&](const std::string& machine) {
    if (draft->keys(group::units_on(machine)).empty()) doom_machine(draft, machine, cleanup.force);
    return true;
  };
  return walk(draft, group::all<Application>(), cleanup.cursors["applications"], end_application) &&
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

bool clean_members(Draft& draft, int relation) {
  return drain(draft, group::settings_of(relation), [&](const std::string& key) {
    draft.erase<Member>(key);
    return true;
  });
}

bool clean_charm(Draft& draft, const std::string& id) {
  const Ref<Charm> charm = draft->find<Charm>(id);
  if (charm && draft->keys(group::users_of(id)).empty()) {
    draft.erase<Charm>(id);
    draft.put(Cleanup{.kind = CleanupKind::blob, .target = charm->blob, .chunks = charm->chunks});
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
      return clean_members(draft, std::stoi(cleanup.target));
    case CleanupKind::charm:
      return clean_charm(draft, cleanup.target);
    case CleanupKind::blob:
      return clean_blob(draft, cleanup);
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
