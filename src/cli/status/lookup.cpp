#include "cli/status/lookup.hpp"

#include "wire/names.hpp"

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

}  // namespace drover::cli
