#include "model/rules/healing.hpp"

#include <algorithm>

#include "model/rules/guards.hpp"
#include "model/rules/life.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/storage.hpp"
#include "model/rules/units.hpp"

namespace drover::model {
namespace {

std::size_t count_unhealed(const State& state) {
  return std::ranges::count(state.records<Machine>(group::ended_machines), Fate::ended,
                            [](const Ref<Machine>& machine) { return machine->fate; });
}

std::string successor_of(Draft& draft, const std::string& machine) {
  Machine old = draft->get<Machine>(machine);
  const Ref<Machine> known = draft->find<Machine>(old.successor);
  if (known && known->life == Life::alive) return known->id;
  old.successor = add_machine(draft, old.constraints, std::exchange(old.label, ""), old.placement);
  draft.put(old);
  return old.successor;
}

/// Such a machine was to go with its last unit. An empty successor would be ended in time, but the
/// provisioner might first start an instance for it, or use up a host of the pool.
bool has_only_leaving_units(const State& state, const std::string& machine) {
  const auto is_staying = [&](const Ref<Unit>& unit) {
    return unit->life == Life::alive && unit->principal.empty() &&
           state.get<Application>(unit->application).life == Life::alive;
  };
  const std::vector<Ref<Unit>> units = state.records<Unit>(group::units_on(machine));
  return !units.empty() && std::ranges::none_of(units, is_staying);
}

}  // namespace

void note_ended(Draft& draft, const std::vector<std::string>& machines, std::size_t healed_lately) {
  for (const std::string& id : machines) {
    const Ref<Machine> machine = draft->find<Machine>(id);
    if (!machine || machine->fate != Fate::running || machine->life == Life::dead) continue;
    draft.edit<Machine>(id, [](Machine& record) { record.fate = Fate::ended; });
  }
  const std::size_t vanished = count_unhealed(draft.state()) + healed_lately;
  if (vanished <= 2 || vanished * 5 <= draft->keys(group::all<Machine>()).size()) return;
  draft.edit<Info>(only, [](Info& info) { info.healing_is_halted = true; });
}

bool is_ready_to_heal(const State& state, const Machine& machine) {
  if (machine.fate != Fate::ended || state.info().healing_is_halted || state.info().is_paused) {
    return false;
  }
  return std::ranges::none_of(state.records<Unit>(group::units_on(machine.id)),
                              [&](const Ref<Unit>& unit) { return state.is_paused(*unit); });
}

void heal(Draft& draft, const std::string& machine) {
  const Ref<Machine> record = draft->find<Machine>(machine);
  if (!record || !is_ready_to_heal(draft.state(), *record)) return;
  draft.edit<Machine>(machine, [](Machine& ended) { ended.fate = Fate::given_up; });
  schedule_cleanup(draft, CleanupKind::replacement, machine);
}

std::string why_not_replaced(const State& state, const Unit& unit) {
  const auto& application = state.get<Application>(unit.application);
  if (!unit.principal.empty()) return "goes only with " + unit.principal;
  if (!living_storage(state, group::storage_on(unit.machine)).empty()) {
    return "is on a machine with storage";
  }
  if (application.is_protected) return "is protected";
  return application.min_units == 0 ? "has no min_units" : "";
}

void add_replacement(Draft& draft, const Unit& unit) {
  if (draft->get<Application>(unit.application).life != Life::alive) return;
  if (is_being_emptied(draft.state()) || draft->info().life != Life::alive) return;
  put_unit(draft, unit.application, successor_of(draft, unit.machine));
}

std::string replace_machine(Draft& draft, const wire::client::Remove& request) {
  const std::string& id = request.name;
  check_accepts_additions(draft.state());
  if (draft->get<Machine>(id).life != Life::alive) {
    throw Error(ErrorKind::refused, "machine {} is being removed", id);
  }
  if (!request.destroys_storage) check_holds_no_storage(draft.state(), group::storage_on(id));
  check_can_lose_units_on(draft.state(), id);
  std::string successor = has_only_leaving_units(draft.state(), id) ? "" : successor_of(draft, id);
  draft.edit<Machine>(id, [](Machine& machine) {
    machine.life = Life::dying;
    machine.secret_hash.clear();
  });
  schedule_cleanup(draft, CleanupKind::replacement, id, true);
  return successor;
}

void review_healing_halt(Draft& draft) {
  if (!draft->info().healing_is_halted || count_unhealed(draft.state()) > 0) return;
  draft.edit<Info>(only, [](Info& info) { info.healing_is_halted = false; });
}

}  // namespace drover::model
