#include "model/rules/guards.hpp"
#include "model/rules/storage.hpp"

namespace drover::model {
namespace {

Error with_way_to_unprotect(Error error, const std::string& application) {
  return std::move(error).with_hint(
      "run `drover unprotect {}`, or set `protected: false` in the bundle and run `drover up`",
      application);
}

}  // namespace

bool is_being_emptied(const State& state) {
  return state.find<Cleanup>(Cleanup{.kind = CleanupKind::everything}.key()) != nullptr;
}

void check_accepts_additions(const State& state) {
  if (state.info().life != Life::alive) {
    throw Error(ErrorKind::refused, "model '{}' is being destroyed", state.info().name);
  }
  if (is_being_emptied(state)) {
    throw Error(ErrorKind::refused, "model '{}' is being emptied", state.info().name)
        .with_hint("run `drover wait`, then try again");
  }
}

const Application& living_application(const State& state, const std::string& name) {
  const auto& application = state.get<Application>(name);
  if (application.life != Life::alive) {
    throw Error(ErrorKind::refused, "application '{}' is being removed", name)
        .with_hint("`drover wait` returns when it is gone");
  }
  return application;
}

void check_not_protected(const Application& application) {
  if (!application.is_protected) return;
  throw with_way_to_unprotect(
      Error(ErrorKind::refused, "application '{}' is protected, and cannot be removed",
            application.name),
      application.name);
}

void check_none_protected(const State& state) {
  for (const Ref<Application>& application : state.records<Application>()) {
    try {
      check_not_protected(*application);
    } catch (const Error& error) {
      throw Error(error.kind(), "in model '{}', {}", state.info().name, error.message())
          .with_hint("{}", error.hint());
    }
  }
}

void check_keeps_a_unit(const State& state, const std::string& application,
                        const std::function<bool(const Unit&)>& is_going) {
  if (!state.get<Application>(application).is_protected) return;
  for (const std::string& name : state.keys(group::living_units_of(application))) {
    const auto& unit = state.get<Unit>(name);
    if (!is_going(unit) && state.get<Machine>(unit.machine).life == Life::alive) return;
  }
  throw with_way_to_unprotect(
      Error(ErrorKind::refused, "application '{}' is protected, and this would leave it no unit",
            application),
      application);
}

void check_can_lose_units_on(const State& state, const std::string& machine) {
  for (const Ref<Unit>& unit : state.records<Unit>(group::units_on(machine))) {
    if (unit->life != Life::alive || !unit->principal.empty()) continue;
    check_keeps_a_unit(state, unit->application,
                       [&](const Unit& other) { return other.machine == machine; });
  }
}

void check_holds_no_storage(const State& state, const std::string& group) {
  const std::vector<std::string> ids = living_storage(state, group);
  if (ids.empty()) return;
  throw Error(ErrorKind::refused, "this would destroy the storage {}", join(ids, ", "))
      .with_hint("copy off what you need, then add --destroy-storage");
}

}  // namespace drover::model
