#include "controller/views/status.hpp"

#include <algorithm>

#include "controller/views/parties.hpp"
#include "model/model_config.hpp"

namespace drover::controller {
namespace {

Timestamp last_stirred(const Scene& scene, const std::string& party, Timestamp otherwise) {
  const auto found = scene.party_since.find(party);
  return found == scene.party_since.end() ? otherwise : found->second;
}

wire::Status agent_status(const Scene& scene, const model::Machine& machine) {
  if (machine.life == wire::Life::dead) return {"stopped", "", machine.since};
  if (!machine.started) return {"pending", "", machine.since};
  if (!is_lost(scene, machine)) return {"started", "", machine.since};
  return {"down", "the agent is not connected",
          last_stirred(scene, party::machiner(machine.id), machine.since)};
}

wire::Status instance_status(const model::Machine& machine) {
  if (!machine.error.empty()) return {"provisioning error", machine.error, machine.since};
  return {machine.instance.empty() ? "pending" : "running", "", machine.since};
}

wire::MachineStatus machine_status(const Scene& scene, const model::Machine& machine) {
  return {.id = machine.id,
          .life = machine.life,
          .agent = agent_status(scene, machine),
          .instance = instance_status(machine),
          .instance_id = machine.instance,
          .hostname = machine.hostname,
          .addresses = machine.addresses};
}

wire::Status agent_status(const Scene& scene, const model::Unit& unit,
                          const model::Machine& machine) {
  const std::string uniter = party::uniter(unit.name);
  const Timestamp since = last_stirred(scene, uniter, machine.since);
  const watch::Ledger::Standing standing = scene.ledger.standing(uniter);
  if (standing == watch::Ledger::Standing::busy) {
    return {"executing", scene.ledger.activity(uniter), since};
  }
  if (standing == watch::Ledger::Standing::idle || unit.life == wire::Life::dead) {
    return {"idle", "", since};
  }
  if (is_lost(scene, machine)) return {"lost", "the agent is not connected", since};
  return {"allocating", "", since};
}

wire::UnitStatus unit_status(const Scene& scene, const model::Unit& unit) {
  const auto& machine = scene.state.get<model::Machine>(unit.machine);
  wire::UnitStatus status{.name = unit.name,
                          .life = unit.life,
                          .machine = unit.machine,
                          .principal = unit.principal,
                          .workload = workload_of(scene.state.get<model::Report>(unit.name)),
                          .agent = agent_status(scene, unit, machine),
                          .addresses = machine.addresses};
  if (!machine.started) status.workload = {"waiting", "waiting for machine", machine.since};
  for (const wire::uniter::Opening& opening : unit.openings) status.ports.insert(opening.range);
  return status;
}

wire::Status worst_workload(const std::vector<wire::UnitStatus>& units) {
  static const std::vector<std::string> worst_first{
      "error", "blocked", "maintenance", "waiting", "active", "terminated", "unknown"};
  const auto worst = std::ranges::min_element(units, {}, [](const wire::UnitStatus& unit) {
    return std::ranges::find(worst_first, unit.workload.current);
  });
  return worst == units.end() ? wire::Status{} : worst->workload;
}

wire::ApplicationStatus application_status(const Scene& scene,
                                           const model::Application& application) {
  const charm::Metadata& charm = scene.state.charm_of(application.name);
  wire::ApplicationStatus status{.name = application.name,
                                 .life = application.life,
                                 .charm_id = application.charm,
                                 .charm_name = charm.name,
                                 .charm_revision = charm.revision,
                                 .subordinate = application.subordinate,
                                 .exposed = application.exposed,
                                 .min_units = application.min_units,
                                 .is_protected = application.is_protected,
                                 .config = scene.state.get<model::Config>(application.name).values};
  for (const auto& unit : scene.state.records<model::Unit>(model::group::units_of(status.name))) {
    status.units.push_back(unit_status(scene, *unit));
  }
  status.status = worst_workload(status.units);
  return status;
}

std::vector<std::string> notes_on(const Scene& scene, const std::string& caveat) {
  std::vector<std::string> notes;
  if (!caveat.empty()) notes.push_back(caveat);
  if (scene.state.info().rewind == model::Rewind::found) {
    notes.emplace_back(
        "the store was rewound: some instances are newer than it, so none that it does not know "
        "will be stopped. Put the newer store back, or run `drover accept-rewind` to stop them");
  }
  const auto& config = scene.state.get<model::ModelConfig>(model::only);
  if (const std::optional<Error> fault = model::fault_in_model_config(config.values)) {
    notes.push_back(fmt::format(
        "the stored model config is invalid ({}), so {}. Mend it with `drover model-config`",
        fault->message(),
        model::effective_config(config) ? "the last good one is in use" : "no machine is started"));
  }
  for (const auto& [worker, trouble] : scene.troubles) {
    notes.push_back(fmt::format("the {} is trying again after an error: {}", worker, trouble));
  }
  return notes;
}

}  // namespace

wire::ModelStatus status_of(const Scene& scene, const std::string& caveat) {
  const model::Info& info = scene.state.info();
  wire::ModelStatus status{.name = info.name,
                           .uuid = info.uuid,
                           .life = info.life,
                           .provider = info.provider,
                           .notes = notes_on(scene, caveat)};
  for (const auto& machine : scene.state.records<model::Machine>()) {
    status.machines.push_back(machine_status(scene, *machine));
  }
  for (const auto& application : scene.state.records<model::Application>()) {
    status.applications.push_back(application_status(scene, *application));
  }
  for (const auto& relation : scene.state.records<model::Relation>()) {
    status.relations.push_back(status_of(*relation));
  }
  return status;
}

wire::RelationStatus status_of(const model::Relation& relation) {
  return {relation.id, relation.life, relation.scope, relation.sides};
}

wire::Status workload_of(const model::Report& report) {
  if (!report.failure) return report.workload;
  return {"error", fmt::format("hook failed: \"{}\"", report.failure->hook), report.failed_since};
}

bool is_lost(const Scene& scene, const model::Machine& machine) {
  return machine.started &&
         scene.ledger.standing(party::machiner(machine.id)) == watch::Ledger::Standing::absent;
}

}  // namespace drover::controller
