#include "cli/status/document.hpp"

#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

/// Sets the field unless the text, list or map is empty.
template <typename T>
void put_unless_empty(JsonObject& object, const char* key, const T& value) {
  if (!value.empty()) object[key] = to_json(value);
}

void put_life(JsonObject& object, wire::Life life) {
  if (life != wire::Life::alive) object["life"] = name_of(life);
}

JsonObject state_document(const wire::Status& status) {
  JsonObject object{{"current", status.current}};
  put_unless_empty(object, "message", status.message);
  if (status.since != 0) object["since"] = format_timestamp(status.since);
  return object;
}

JsonObject machine_document(const wire::MachineStatus& machine) {
  JsonObject object{{"juju-status", state_document(machine.agent)},
                    {"machine-status", state_document(machine.instance)}};
  const auto& [private_address, public_address] = machine.addresses;
  std::vector<std::string> addresses;
  if (!public_address.empty()) addresses.push_back(public_address);
  if (!private_address.empty() && private_address != public_address) {
    addresses.push_back(private_address);
  }
  put_unless_empty(object, "hostname", machine.hostname);
  put_unless_empty(object, "dns-name", public_address);
  put_unless_empty(object, "ip-addresses", addresses);
  put_unless_empty(object, "instance-id", machine.instance_id);
  put_life(object, machine.life);
  return object;
}

JsonObject unit_document(const wire::UnitStatus& unit, const Subordinates& subordinates) {
  JsonObject object{{"workload-status", state_document(unit.workload)},
                    {"juju-status", state_document(unit.agent)}};
  if (unit.is_leader) object["leader"] = true;
  if (unit.is_paused) object["paused"] = true;
  if (unit.is_behind) object["awaits-rollout"] = true;
  if (unit.principal.empty()) put_unless_empty(object, "machine", unit.machine);
  put_unless_empty(object, "open-ports", port_names(unit.ports));
  put_unless_empty(object, "public-address", unit.addresses.public_address);
  put_life(object, unit.life);
  if (subordinates.contains(unit.name)) {
    JsonObject& nested = object["subordinates"].emplace_object();
    for (const wire::UnitStatus* subordinate : subordinates.at(unit.name)) {
      nested[subordinate->name] = unit_document(*subordinate, subordinates);
    }
  }
  return object;
}

void put_relations(JsonObject& object, const wire::ApplicationStatus& application,
                   const wire::ModelStatus& model) {
  std::map<std::string, std::vector<JsonObject>> by_endpoint;
  std::set<std::string> principals;
  for (const wire::RelationStatus& relation : model.relations) {
    // A peer relation's one side is both its front and its back.
    const bool is_front = relation.sides.front().application == application.name;
    const wire::Side& own = is_front ? relation.sides.front() : relation.sides.back();
    const wire::Side& other = is_front ? relation.sides.back() : relation.sides.front();
    if (own.application != application.name) continue;
    by_endpoint[own.endpoint.name].push_back({{"related-application", other.application},
                                              {"interface", own.endpoint.interface},
                                              {"scope", name_of(relation.scope)}});
    if (application.subordinate && relation.scope == wire::Scope::container &&
        other.application != application.name) {
      principals.insert(other.application);
    }
  }
  put_unless_empty(object, "relations", by_endpoint);
  put_unless_empty(object, "subordinate-to", principals);
}

JsonObject application_document(const wire::ApplicationStatus& application,
                                const wire::ModelStatus& model, const Subordinates& subordinates) {
  JsonObject object{{"charm", charm_url(application)},
                    {"charm-origin", "local"},
                    {"charm-name", application.charm_name},
                    {"charm-rev", application.charm_revision},
                    {"exposed", application.exposed},
                    {"application-status", state_document(application.status)}};
  if (!application.exposed_to.empty()) {
    // In Juju's form, where the empty name stands for every endpoint.
    object["exposed-endpoints"] =
        JsonObject{{"", JsonObject{{"expose-to-cidrs", to_json(application.exposed_to)}}}};
  }
  if (application.min_units > 0) object["min-units"] = application.min_units;
  if (application.is_protected) object["protected"] = true;
  if (application.batch > 0) object["batch"] = application.batch;
  if (application.is_paused) object["paused"] = true;
  put_unless_empty(object, "version", application.version);
  put_life(object, application.life);
  put_relations(object, application, model);

  JsonObject units;
  for (const wire::UnitStatus& unit : application.units) {
    if (unit.principal.empty()) units[unit.name] = unit_document(unit, subordinates);
  }
  put_unless_empty(object, "units", units);
  return object;
}

JsonObject model_header(const wire::ModelStatus& model) {
  JsonObject object{{"name", model.name},
                    {"type", "iaas"},
                    {"controller", controller_name},
                    {"cloud", model.provider},
                    {"version", wire::juju_version},
                    {"model-status", state_document({.current = model_state(model.life)})}};
  if (model.is_paused) object["paused"] = true;
  put_unless_empty(object, "notes", model.notes);
  return object;
}

}  // namespace

Json status_document(const wire::ModelStatus& model) {
  JsonObject machines;
  for (const wire::MachineStatus& machine : model.machines) {
    machines[machine.id] = machine_document(machine);
  }
  const Subordinates subordinates = subordinates_in(model);
  JsonObject applications;
  for (const wire::ApplicationStatus& application : model.applications) {
    applications[application.name] = application_document(application, model, subordinates);
  }
  return JsonObject{{"model", model_header(model)},
                    {"machines", std::move(machines)},
                    {"applications", std::move(applications)}};
}

}  // namespace drover::cli
