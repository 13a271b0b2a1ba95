#include "simulation/checks/promises.hpp"

namespace drover::simulation {
namespace {

void add_facts(Facts& facts, const wire::ApplicationStatus& application) {
  const std::string& name = application.name;
  facts["application " + name] = yes;
  facts[name + ": charm"] = application.charm_id;
  facts[name + ": minimum"] = std::to_string(application.min_units);
  if (application.exposed) facts[name + ": exposed"] = yes;
  if (application.is_paused) facts[name + ": paused"] = yes;
  if (const Json* word = application.config.if_contains("word")) {
    facts[name + ": word"] = from_json<std::string>(*word);
  }
  for (const wire::UnitStatus& unit : application.units) {
    if (unit.life == wire::Life::alive) facts["unit " + unit.name] = yes;
  }
}

Facts facts_of(const wire::ModelStatus& model) {
  Facts facts;
  for (const wire::ApplicationStatus& application : model.applications) {
    if (application.life == wire::Life::alive) add_facts(facts, application);
  }
  for (const wire::RelationStatus& relation : model.relations) {
    if (relation.life != wire::Life::alive || relation.sides.size() == 1) continue;
    facts["relation " + relation.sides.front().endpoint.name] = yes;
  }
  for (const wire::StorageStatus& storage : model.storage) {
    if (storage.life == wire::Life::alive) facts["storage " + storage.id] = yes;
  }
  return facts;
}

}  // namespace

void Promises::forget(const Effect& effect) {
  for (const std::string& beginning : effect.upsets) {
    std::erase_if(possible_, [&](const auto& known) { return known.first.starts_with(beginning); });
  }
}

void Promises::note_acknowledged(const Effect& effect) {
  forget(effect);
  for (const auto& [name, value] : effect.sets) possible_[name] = {value};
}

void Promises::note_doubtful(const Effect& effect) {
  forget(effect);
  for (const auto& [name, value] : effect.sets) {
    if (possible_.contains(name)) possible_.at(name).insert(value);
  }
}

void Promises::expect_kept(const wire::ModelStatus& model, const std::string& secret) {
  for (const auto& [name, unit] : auditor_.units) {
    if (stage_.doomed_machines.contains(unit.machine))
      note_doubtful({.sets = {{"unit " + name, ""}}});
  }
  Facts facts = facts_of(model);
  facts["secret"] = secret;
  for (const auto& [name, values] : possible_) {
    // An application that is going may still be paused, say, and then has no facts.
    const std::vector<std::string> parts = split(name, ':');
    if (parts.size() > 1 && facts["application " + parts.front()].empty()) continue;
    stage_.expect(values.contains(facts[name]), Check::acknowledged_writes,
                  "'{}' is '{}', and should be '{}'", name, facts[name], join(values, "' or '"));
  }
}

}  // namespace drover::simulation
