#include "model/rules/units.hpp"

#include "model/rules/guards.hpp"
#include "model/rules/leadership.hpp"
#include "model/rules/machines.hpp"
#include "model/rules/storage.hpp"
#include "wire/names.hpp"

namespace drover::model {
namespace {

constexpr const char* new_machine = "new";

/// The living unit at that position, counted from 0.
const Unit& nth_living_unit(const State& state, const std::string& application,
                            const std::string& number) {
  const Keys& units = state.keys(group::living_units_of(application));
  const long long position = parse_integer(number).value_or(-1);
  if (position < 0 || position >= std::ssize(units)) {
    throw Error(ErrorKind::not_found, "{} has no unit number {} to stand beside", application,
                number);
  }
  return state.get<Unit>(*std::next(units.begin(), position));
}

/// A placement that may make a machine: "new" or "@LABEL", then perhaps "=HOSTS".
struct MachineToMake {
  std::string label;
  std::string hosts;
};

std::optional<MachineToMake> machine_to_make(const std::string& placement) {
  const std::size_t equals = placement.find('=');
  const std::string base = placement.substr(0, equals);
  if (base != new_machine && !base.starts_with('@')) return std::nullopt;
  return MachineToMake{.label = base == new_machine ? "" : base.substr(1),
                       .hosts = equals == std::string::npos ? "" : placement.substr(equals + 1)};
}

/// The machine that a placement means. Empty if it is yet to be made.
std::string machine_meant_by(const State& state, const std::string& placement) {
  if (const std::optional<MachineToMake> made = machine_to_make(placement)) {
    if (made->label.empty()) return "";
    const Keys& found = state.keys(group::labelled(made->label));
    return found.empty() ? "" : *found.begin();
  }
  if (const std::vector<std::string> parts = split(placement, '#'); parts.size() == 2) {
    return nth_living_unit(state, parts[0], parts[1]).machine;
  }
  if (wire::is_unit_name(placement)) return state.get<Unit>(placement).machine;
  if (wire::is_machine_id(placement)) return placement;
  throw Error(ErrorKind::not_supported, "cannot place a unit on '{}'", placement)
      .with_hint("give a machine's number, a unit to stand beside, or 'new'");
}

std::string checked_placement(const State& state, const std::string& placement) {
  std::string id = machine_meant_by(state, placement);
  if (id.empty()) return id;
  const auto& machine = state.get<Machine>(id);
  if (machine.life != Life::alive)
    throw Error(ErrorKind::refused, "machine {} is being removed", id);
  if (machine.fate != Fate::running) {
    throw Error(ErrorKind::refused, "the instance of machine {} has ended", id)
        .with_hint("`drover why {}` says what can be done", id);
  }
  return id;
}

std::string placement_at(const State& state, const wire::client::AddUnits& request,
                         std::size_t index) {
  if (index < request.machines.size()) return request.machines[index];
  return request.storage.empty() ? new_machine
                                 : state.get<Storage>(request.storage.front()).machine;
}

std::string add_machine_for(Draft& draft, const wire::client::AddUnits& request,
                            const std::string& placement) {
  wire::Constraints constraints = draft->get<Application>(request.application).constraints;
  if (request.constraints.contains(placement)) {
    constraints = wire::with_defaults(request.constraints.at(placement), constraints);
  }
  const MachineToMake made = machine_to_make(placement).value();
  return add_machine(draft, constraints, made.label, made.hosts);
}

}  // namespace

std::string put_unit(Draft& draft, const std::string& application, const std::string& machine,
                     const std::string& principal, const std::vector<std::string>& storage) {
  draft.edit<Machine>(machine, [](Machine& host) { ++host.last_serial; });
  const Unit unit{
      .name = fmt::format("{}/{}", application, draft.take_number("units-of-" + application)),
      .application = application,
      .machine = machine,
      .serial = draft->get<Machine>(machine).last_serial,
      .principal = principal};
  draft.put(unit);
  draft.put(Report{.unit = unit.name, .workload = {.since = draft.now()}});
  furnish_storage(draft, unit, storage);
  const auto& leadership = draft->get<Leadership>(application);
  if (leadership.unit.empty() && !leadership.is_vacant) make_leader(draft, unit);
  return unit.name;
}

void check_takes_units(const Application& application) {
  if (!application.subordinate) return;
  throw Error(ErrorKind::refused, "'{}' is a subordinate application", application.name)
      .with_hint("it gets a unit beside each unit of the applications that it is integrated with");
}

void check_new_units(const State& state, const wire::client::AddUnits& request) {
  check_accepts_additions(state);
  const Application& application = living_application(state, request.application);
  if (request.count < 0 || request.count > wire::client::most_added_at_once) {
    throw Error(ErrorKind::limit, "the number of units must be from 0 to {}",
                wire::client::most_added_at_once);
  }
  if (request.count > 0) check_takes_units(application);
  if (std::ssize(request.machines) > request.count) {
    throw Error(ErrorKind::invalid, "{} machines are named for {} units", request.machines.size(),
                request.count);
  }
  if (!request.storage.empty() && request.count != 1) {
    throw Error(ErrorKind::invalid, "storage can be attached to only one new unit");
  }
  for (const std::string& id : request.storage) state.get<Storage>(id);
  for (const std::string& placement : request.machines) checked_placement(state, placement);
}

std::vector<std::string> add_units(Draft& draft, const wire::client::AddUnits& request,
                                   std::size_t done) {
  check_new_units(draft.state(), request);
  std::vector<std::string> added;
  while (draft.has_room()) {
    const std::size_t index = done + added.size();
    const std::size_t reached =
        request.up_to ? draft->keys(group::living_units_of(request.application)).size() : index;
    if (std::cmp_greater_equal(reached, request.count)) break;

    const std::string placement = placement_at(draft.state(), request, index);
    std::string machine = checked_placement(draft.state(), placement);
    if (machine.empty()) machine = add_machine_for(draft, request, placement);
    added.push_back(put_unit(draft, request.application, machine, "", request.storage));
  }
  return added;
}

bool restore_min_units(Draft& draft, const std::string& application) {
  const Ref<Application> record = draft->find<Application>(application);
  if (!record || record->life != Life::alive || is_being_emptied(draft.state())) return false;
  const wire::client::AddUnits request{
      .application = application, .count = record->min_units, .up_to = true};
  return !add_units(draft, request, 0).empty();
}

void add_subordinate(Draft& draft, const std::string& application, const Unit& principal) {
  put_unit(draft, application, principal.machine, principal.name);
}

bool resolve_unit(Draft& draft, const std::string& unit, wire::Resolution resolution) {
  Unit record = draft->get<Unit>(unit);
  if (!draft->get<Report>(unit).failure) return false;
  record.resolution = resolution;
  draft.put(std::move(record));
  return true;
}

}  // namespace drover::model
