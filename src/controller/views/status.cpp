#include "controller/views/status.hpp"

#include <algorithm>

#include "controller/views/obstacles.hpp"
#include "controller/views/parties.hpp"
#include "model/model_config.hpp"
#include "model/rules/releases.hpp"
#include "wire/roles.hpp"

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
  if (machine.fate != model::Fate::running) return {"ended", "", machine.since};
  if (machine.failures > 0) return {"provisioning error", machine.error, machine.since};
  return {machine.instance.empty() ? "pending" : "running", machine.error, machine.since};
}

wire::Status agent_status(const Scene& scene, const model::Unit& unit,
                          const model::Machine& machine) {
  const std::string uniter = party::uniter(unit.name);
  const Timestamp since = last_stirred(scene, uniter, machine.since);
  const watch::Ledger::Standing standing = scene.ledger.standing(uniter);
  if (standing == watch::Ledger::Standing::busy) {
    const std::string activity = scene.ledger.activity(uniter);
    return {activity == wire::uniter::held_activity ? "paused" : "executing", activity, since};
  }
  if (standing == watch::Ledger::Standing::idle || unit.life == wire::Life::dead) {
    return {"idle", "", since};
  }
  if (is_lost(scene, machine)) return {"lost", "the agent is not connected", since};
  return {"allocating", "", since};
}

wire::Status worst_workload(const std::vector<wire::UnitStatus>& units) {
  const auto worst = std::ranges::min_element(
      units, {}, [](const wire::UnitStatus& unit) { return rank_from_worst(unit.workload); });
  return worst == units.end() ? wire::Status{} : worst->workload;
}

bool wants_nftables(const model::State& state) {
  const auto config = model::effective_config(state.get<model::ModelConfig>(model::only));
  return config && model::ModelSettings(*config).wants_nftables;
}

std::vector<std::string> notes_on(const Scene& scene, const std::string& caveat,
                                  provider::Guard guard) {
  std::vector<std::string> notes;
  if (!caveat.empty()) notes.push_back(caveat);
  if (guard == provider::Guard::nftables && !wants_nftables(scene.state)) {
    notes.emplace_back(
        "drover keeps no firewall on these machines, so exposing changes nothing. `drover "
        "model-config firewall=nftables` guards the ports that units open");
  }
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
  const auto note = [&](const Obstacle& obstacle) {
    notes.push_back(fmt::format("{} {}{}{}", obstacle.entity, obstacle.reason,
                                obstacle.hint.empty() ? "" : ": ", obstacle.hint));
  };
  if (scene.state.info().is_paused)
    notes.emplace_back("the model is paused: `drover resume` ends that");
  for (const auto& machine : scene.state.records<model::Machine>(model::group::ended_machines)) {
    note(ended_machine(scene, *machine));
  }
  for (const auto& rollout : scene.state.records<model::Rollout>())
    note(rollout_obstacle(scene, *rollout));
  if (!scene.upgrade_note.empty()) notes.push_back(scene.upgrade_note);
  for (const auto& [worker, trouble] : scene.troubles) {
    notes.push_back(fmt::format("the {} is trying again after an error: {}", worker, trouble));
  }
  return notes;
}

}  // namespace

wire::MachineStatus status_of(const Scene& scene, const model::Machine& machine) {
  return {.id = machine.id,
          .life = machine.life,
          .agent = agent_status(scene, machine),
          .instance = instance_status(machine),
          .instance_id = machine.instance,
          .hostname = machine.hostname,
          .addresses = machine.addresses,
          .label = machine.label};
}

wire::UnitStatus status_of(const Scene& scene, const model::Unit& unit) {
  const auto& machine = scene.state.get<model::Machine>(unit.machine);
  wire::UnitStatus status{.name = unit.name,
                          .life = unit.life,
                          .machine = unit.machine,
                          .principal = unit.principal,
                          .workload = workload_of(scene.state.get<model::Report>(unit.name)),
                          .agent = agent_status(scene, unit, machine),
                          .addresses = machine.addresses,
                          .is_leader = scene.state.is_leader(unit.name),
                          .is_paused = unit.is_paused,
                          .is_behind = model::is_behind(scene.state, unit)};
  if (!machine.started) status.workload = {"waiting", "waiting for machine", machine.since};
  for (const wire::uniter::Opening& opening : unit.openings) status.ports.insert(opening.range);
  return status;
}

std::ptrdiff_t rank_from_worst(const wire::Status& workload) {
  return std::ranges::find(workloads_worst_first, workload.current) - workloads_worst_first.begin();
}

wire::ApplicationStatus outline_of(const Scene& scene, const model::Application& application,
                                   const wire::Status& worst_of_units) {
  const model::State& state = scene.state;
  const std::string& name = application.name;
  const charm::Metadata& charm = state.charm_of(name);
  const auto& report = state.get<model::ApplicationReport>(name);
  wire::ApplicationStatus status{.name = name,
                                 .life = application.life,
                                 .charm_id = application.charm,
                                 .charm_name = charm.name,
                                 .charm_revision = charm.revision,
                                 .subordinate = application.subordinate,
                                 .exposed = application.exposed,
                                 .exposed_to = application.exposed_to,
                                 .min_units = application.min_units,
                                 .is_protected = application.is_protected,
                                 .config = state.get<model::Config>(name).values,
                                 .version = report.version,
                                 .batch = application.batch,
                                 .is_paused = application.is_paused,
                                 .is_trusted = application.is_trusted,
                                 .constraints = application.constraints,
                                 .storage = application.storage,
                                 .is_role = charm.is_role};
  status.status = report.status.value_or(worst_of_units);
  for (const auto& [resource, file] : charm.resources) status.resources[resource] = "";
  for (const auto& resource : state.records<model::Resource>(model::group::resources_of(name))) {
    status.resources[resource->name] = resource->digest;
  }
  return status;
}

wire::ApplicationStatus status_of(const Scene& scene, const model::Application& application) {
  std::vector<wire::UnitStatus> units;
  for (const auto& unit :
       scene.state.records<model::Unit>(model::group::units_of(application.name))) {
    units.push_back(status_of(scene, *unit));
  }
  wire::ApplicationStatus status = outline_of(scene, application, worst_workload(units));
  status.units = std::move(units);
  return status;
}

wire::ModelStatus outline_of(const Scene& scene, const std::string& caveat, provider::Guard guard) {
  const model::Info& info = scene.state.info();
  return {.name = info.name,
          .uuid = info.uuid,
          .life = info.life,
          .provider = info.provider,
          .notes = notes_on(scene, caveat, guard),
          .constraints = info.constraints,
          .is_paused = info.is_paused,
          .is_rewound = info.rewind != model::Rewind::none};
}

wire::ModelStatus status_of(const Scene& scene, const std::string& caveat, provider::Guard guard) {
  wire::ModelStatus status = outline_of(scene, caveat, guard);
  for (const auto& storage : scene.state.records<model::Storage>()) {
    status.storage.push_back(status_of(*storage));
  }
  for (const auto& machine : scene.state.records<model::Machine>()) {
    status.machines.push_back(status_of(scene, *machine));
  }
  for (const auto& application : scene.state.records<model::Application>()) {
    status.applications.push_back(status_of(scene, *application));
  }
  for (const auto& relation : scene.state.records<model::Relation>()) {
    status.relations.push_back(status_of(*relation));
  }
  return status;
}

wire::RelationStatus status_of(const model::Relation& relation) {
  return {relation.id, relation.life, relation.scope, relation.sides};
}

wire::StorageStatus status_of(const model::Storage& storage) {
  return {storage.id, storage.life, storage.machine, storage.unit, storage.is_detaching};
}

wire::Status workload_of(const model::Report& report) {
  if (!report.failure) return report.workload;
  std::string message = fmt::format("hook failed: \"{}\"", report.failure->hook);
  for (const std::string& line : split(report.failure->output, '\n')) {
    if (!line.starts_with(wire::uniter::failure_prefix)) continue;
    message += " at " + line.substr(wire::uniter::failure_prefix.size());
    break;
  }
  return {"error", message, report.failed_since};
}

bool is_lost(const Scene& scene, const model::Machine& machine) {
  return machine.started &&
         scene.ledger.standing(party::machiner(machine.id)) == watch::Ledger::Standing::absent;
}

}  // namespace drover::controller
