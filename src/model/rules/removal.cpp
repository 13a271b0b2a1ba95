#include "model/rules/removal.hpp"

#include "model/rules/guards.hpp"
#include "model/rules/life.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/storage.hpp"

namespace drover::model {

void destroy_unit(Draft& draft, const std::string& unit, bool force, bool destroys_storage) {
  const auto& record = draft->get<Unit>(unit);
  if (record.life == Life::alive) {
    if (!record.principal.empty()) {
      throw Error(ErrorKind::refused, "{} is a subordinate of {}", unit, record.principal)
          .with_hint("remove that unit, or the relation between their applications");
    }
    check_keeps_a_unit(draft.state(), record.application,
                       [&](const Unit& other) { return other.name == unit; });
  }
  if (destroys_storage) doom_storage_of(draft, unit);
  doom_unit(draft, unit);
  if (force) schedule_cleanup(draft, CleanupKind::unit, unit, true);
}

void destroy_relation(Draft& draft, const std::string& first, const std::string& second,
                      bool force) {
  doom_relation(draft, find_relation(draft.state(), first, second).id, force);
}

void destroy_application(Draft& draft, const std::string& application, bool force,
                         bool destroys_storage) {
  check_not_protected(draft->get<Application>(application));
  doom_application(draft, application, force, destroys_storage);
}

void destroy_machine(Draft& draft, const std::string& machine, bool force, bool destroys_storage) {
  draft->get<Machine>(machine);
  if (!destroys_storage) check_holds_no_storage(draft.state(), group::storage_on(machine));
  const Keys units = draft->keys(group::units_on(machine));
  if (units.empty()) return doom_machine(draft, machine, force);
  if (!force) {
    throw Error(ErrorKind::refused, "machine {} has units: {}", machine, join(units, ", "))
        .with_hint("remove them first, or add --force to remove them without their hooks");
  }

  check_can_lose_units_on(draft.state(), machine);
  draft.edit<Machine>(machine, [](Machine& record) { record.life = Life::dying; });
  schedule_cleanup(draft, CleanupKind::machine, machine, true);
}

void destroy_contents(Draft& draft, bool force, bool destroys_storage) {
  check_none_protected(draft.state());
  if (!destroys_storage) check_holds_no_storage(draft.state(), group::all<Storage>());
  schedule_cleanup(draft, CleanupKind::everything, "", force);
}

void destroy_model(Draft& draft, bool force, bool destroys_storage) {
  check_none_protected(draft.state());
  if (!destroys_storage) check_holds_no_storage(draft.state(), group::all<Storage>());
  doom_model(draft, force);
}

}  // namespace drover::model
