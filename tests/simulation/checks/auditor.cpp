#include "simulation/checks/auditor.hpp"

namespace drover::simulation {
namespace {

template <typename Record>
std::vector<Record> written_in(const std::vector<store::Write>& writes, const std::string& prefix) {
  const std::string table = prefix + Record::table + "/";
  std::vector<Record> records;
  for (const store::Write& write : writes) {
    if (write.value && write.key.starts_with(table))
      records.push_back(decode<Record>(*write.value));
  }
  return records;
}

}  // namespace

Auditor::Auditor(World& world) : stage_(world.stage), charms_(world.charms), records_(world.store) {
  world.store.on_commit = [this](const std::vector<store::Write>& writes) { take(writes); };
  charms_.keeps_its_lease = [this](const std::string& name) {
    const auto unit = records_.find<model::Unit>(name);
    return unit && unit->life == wire::Life::alive &&
           !stage_.doomed_machines.contains(unit->machine);
  };
}

void Auditor::take(const std::vector<store::Write>& writes) {
  const std::string prefix = records_.prefix();
  const std::string applications = prefix + model::Application::table + "/";
  for (const store::Write& write : writes) {
    if (!write.value && write.key.starts_with(applications)) ++removals_[write.key];
  }
  for (const auto& state : written_in<model::UnitState>(writes, prefix)) {
    take_run(charms_.run_with(state.values.at("stamp")));
  }
  for (const auto& member : written_in<model::Member>(writes, prefix)) {
    if (member.settings.contains("stamp"))
      expect_committed(member.settings.at("stamp"), member.key());
  }
  for (const auto& secret : written_in<model::Secret>(writes, prefix)) {
    if (!secret.info.owner.empty()) expect_committed(secret.info.description, "a secret");
  }
  for (const auto& unit : written_in<model::Unit>(writes, prefix)) {
    if (std::exchange(units[unit.name].machine, unit.machine).empty()) {
      charms_.by_unit[unit.name].incarnation = removals_[applications + unit.application];
    }
    expect_ports_committed(unit);
  }
}

/// Every run that writes anything writes its unit's state.
void Auditor::take_run(const Run& run) {
  Unit& unit = units[run.unit];
  stage_.expect(run.has_succeeded, Check::all_or_nothing,
                "#{} did not succeed, and its state is stored", run.stamp);
  stage_.expect(run.stamp >= unit.stamp, Check::acknowledged_writes,
                "the writes of #{} replace those of #{}", run.stamp, unit.stamp);
  unit.stamp = run.stamp;

  for (const int relation : run.relations) {
    auto member = records_.find<model::Member>(model::Member::key_of(relation, run.unit));
    if (!member || !member->in_scope) continue;
    stage_.expect(member->settings["stamp"] == std::to_string(run.stamp), Check::all_or_nothing,
                  "the state of #{} is stored without its settings in relation {}", run.stamp,
                  relation);
  }
  if (run.port) unit.ports = {{*run.port, *run.port}};
  if (const auto record = records_.find<model::Unit>(run.unit)) expect_ports_committed(*record);
}

void Auditor::expect_committed(const std::string& stamp, const std::string& key) {
  const Run& run = charms_.run_with(stamp);
  // A transaction that removes the unit leaves no state to go by.
  const bool has_state =
      run.stamp <= units[run.unit].stamp || !records_.find<model::Unit>(run.unit);
  stage_.expect(run.has_succeeded && has_state, Check::all_or_nothing,
                "{} has a write of #{}, whose state is not stored", key, stamp);
}

void Auditor::expect_ports_committed(const model::Unit& unit) {
  wire::Ports ports;
  for (const wire::uniter::Opening& opening : unit.openings) ports.insert(opening.range);
  const Unit& known = units[unit.name];
  stage_.expect(ports == known.ports, Check::all_or_nothing,
                "the ports of {} are not those of #{}, whose state is stored", unit.name,
                known.stamp);
}

}  // namespace drover::simulation
