#include "cli/status/lookup.hpp"

#include "cli/output/console.hpp"

namespace drover::cli {
namespace {

Error not_in_model(const wire::ModelStatus& model, const char* kind, const std::string& name,
                   const std::vector<std::string>& valid) {
  return Error(ErrorKind::not_found, "model '{}' has no {} '{}'", model.name, kind, name)
      .with_hint("see `drover status`")
      .with_nearest(name, valid);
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
  std::vector<std::string> names;
  for (const wire::UnitStatus* unit : all_units(model)) {
    if (unit->name == name) return *unit;
    names.push_back(unit->name);
  }
  throw not_in_model(model, "unit", name, names);
}

const wire::MachineStatus& find_machine(const wire::ModelStatus& model, const std::string& id) {
  for (const wire::MachineStatus& machine : model.machines) {
    if (machine.id == id) return machine;
  }
  // Every number is near every other, so none is suggested.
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

std::string application_with_units(const wire::ApplicationStatus& application) {
  return fmt::format("application {}, with {}", application.name,
                     counted(application.units.size(), "unit"));
}

void check_unprotected(const wire::ApplicationStatus& application) {
  if (!application.is_protected) return;
  throw Error(ErrorKind::refused, "application '{}' is protected, so nothing was changed",
              application.name)
      .with_hint("if it really is to go, run `drover unprotect {}` first", application.name);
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
  return losses;
}

}  // namespace drover::cli
