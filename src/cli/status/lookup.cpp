#include "cli/status/lookup.hpp"

#include <algorithm>

#include "cli/console.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

Error not_in_model(const wire::ModelStatus& model, const char* kind, const std::string& name,
                   const std::vector<std::string>& valid) {
  return Error(ErrorKind::not_found, "model '{}' has no {} '{}'", model.name, kind, name)
      .with_hint("see `drover status`")
      .with_nearest(name, valid);
}

Error protection_error(const std::string& application, const char* detail) {
  return Error(ErrorKind::refused, "application '{}' is protected{}, so nothing was changed",
               application, detail)
      .with_hint("if it really is to go, run `drover unprotect {}` first", application);
}

}  // namespace

const wire::ApplicationStatus& find_application(const wire::ModelStatus& model,
                                                const std::string& name) {
  std::vector<std::string> names;
  for (const wire::ApplicationStatus& application : model.applications) {
    if (application.name == name) return application;
    names.push_back(application.name);
  }
  throw not_in_model(model, "application", name, names);
}

const wire::UnitStatus& find_unit(const wire::ModelStatus& model, const std::string& name) {
  for (const wire::UnitStatus& unit : find_application(model, wire::application_of(name)).units) {
    if (unit.name == name) return unit;
  }
  throw not_in_model(model, "unit", name, {});
}

const wire::MachineStatus& find_machine(const wire::ModelStatus& model, const std::string& id) {
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.id == id) return machine;
  }
  throw not_in_model(model, "machine", id, {});
}

std::vector<const wire::UnitStatus*> all_units(const wire::ModelStatus& model) {
  std::vector<const wire::UnitStatus*> units;
  for (const wire::ApplicationStatus& application : model.applications) {
    for (const wire::UnitStatus& unit : application.units) units.push_back(&unit);
  }
  return units;
}

Subordinates subordinates_in(const wire::ModelStatus& model) {
  Subordinates subordinates;
  for (const wire::UnitStatus* unit : all_units(model)) {
    if (!unit->principal.empty()) subordinates[unit->principal].push_back(unit);
  }
  return subordinates;
}

std::vector<std::string> port_names(const wire::Ports& ports) {
  std::vector<std::string> names;
  for (const wire::PortRange& range : ports) names.push_back(wire::to_string(range));
  return names;
}

const char* model_state(wire::Life life) {
  return life == wire::Life::alive ? "available" : "destroying";
}

std::string charm_url(const wire::ApplicationStatus& application) {
  return fmt::format("local:{}-{}", application.charm_name, application.charm_revision);
}

std::string application_with_units(const wire::ApplicationStatus& application) {
  return fmt::format("application {}, with {}", application.name,
                     counted(application.units.size(), "unit"));
}

void check_unprotected(const wire::ApplicationStatus& application) {
  if (application.is_protected) throw protection_error(application.name, "");
}

void check_leaves_a_unit(const wire::ModelStatus& model, const wire::UnitStatus& unit,
                         const std::vector<std::string>& going) {
  if (unit.life != wire::Life::alive || !unit.principal.empty()) return;
  const auto stays = [&](const wire::UnitStatus& other) {
    return other.life == wire::Life::alive && std::ranges::count(going, other.name) == 0 &&
           std::ranges::count(going, other.machine) == 0;
  };
  const auto& application = find_application(model, wire::application_of(unit.name));
  if (!application.is_protected || std::ranges::any_of(application.units, stays)) return;
  throw protection_error(application.name, " and would be left no unit");
}

std::vector<std::string> contents_to_lose(const wire::ModelStatus& model) {
  std::vector<std::string> losses;
  for (const wire::ApplicationStatus& application : model.applications) {
    check_unprotected(application);
    losses.push_back(application_with_units(application));
  }
  if (!model.machines.empty()) {
    losses.push_back(
        fmt::format("{} of model {}", counted(model.machines.size(), "machine"), model.name));
  }
  for (const wire::StorageStatus& storage : model.storage)
    losses.push_back("storage " + storage.id);
  return losses;
}

const wire::UnitStatus& find_unit_or_leader(const wire::ModelStatus& model,
                                            const std::string& name) {
  if (!name.ends_with("/leader")) return find_unit(model, name);
  for (const wire::UnitStatus& unit : find_application(model, wire::application_of(name)).units) {
    if (unit.is_leader) return unit;
  }
  throw Error(ErrorKind::not_found, "{} has no leader", wire::application_of(name))
      .with_hint("`drover why {}` says why", wire::application_of(name));
}

const wire::MachineStatus& find_host(const wire::ModelStatus& model, const std::string& name) {
  return find_machine(model,
                      wire::is_machine_id(name) ? name : find_unit_or_leader(model, name).machine);
}

std::string storage_loss(const wire::ModelStatus& model, const std::string& name, bool destroys) {
  std::vector<std::string> ids;
  for (const wire::StorageStatus& storage : model.storage) {
    if (name == storage.machine || name == storage.unit ||
        name == wire::application_of(storage.unit))
      ids.push_back(storage.id);
  }
  if (ids.empty()) return "";
  if (destroys || wire::is_machine_id(name)) return ", and the storage " + join(ids, ", ");
  return fmt::format(" (the storage {} stays, with its machine)", join(ids, ", "));
}

}  // namespace drover::cli
