#include "model/groups.hpp"

#include "wire/names.hpp"

namespace drover::model::group {

std::string units_of(const std::string& application) {
  return "units-of " + application;
}

std::string living_units_of(const std::string& application) {
  return "living-units-of " + application;
}

std::string units_on(const std::string& machine) {
  return "units-on " + machine;
}

std::string subordinates_of(const std::string& unit) {
  return "subordinates-of " + unit;
}

std::string relations_of(const std::string& application) {
  return "relations-of " + application;
}

std::string users_of(const std::string& charm) {
  return "users-of " + charm;
}

std::string members_of(int relation) {
  return fmt::format("members-of {}", relation);
}

std::string memberships_of(const std::string& unit) {
  return "memberships-of " + unit;
}

std::string scope(int relation, const std::string& container, const std::string& application) {
  return fmt::format("scope {} {} {}", relation, container, application);
}

std::string settings_of(int relation) {
  return fmt::format("settings-of {}", relation);
}

std::string turns_of(const std::string& application) {
  return "turns-of " + application;
}

std::string releases_of(const std::string& application) {
  return "releases-of " + application;
}

std::string resources_of(const std::string& application) {
  return "resources-of " + application;
}

std::string bags_read_by(const std::string& application) {
  return "bags-read-by " + application;
}

std::string storage_of(const std::string& unit) {
  return "storage-of " + unit;
}

std::string storage_on(const std::string& machine) {
  return "storage-on " + machine;
}

std::string labelled(const std::string& label) {
  return "labelled " + label;
}

std::string secrets_for(const std::string& application) {
  return "secrets-for " + application;
}

std::string revisions_of(const std::string& secret) {
  return "revisions-of " + secret;
}

std::string readers_of(const std::string& secret) {
  return "readers-of " + secret;
}

std::string readings_by(const std::string& unit) {
  return "readings-by " + unit;
}

std::string readings_from(const std::string& application) {
  return "readings-from " + application;
}

Names containing(const Machine& machine) {
  Names names{all<Machine>()};
  if (machine.failures > 0) names.emplace_back(failed_machines);
  if (machine.fate != Fate::running) names.emplace_back(ended_machines);
  if (!machine.label.empty() && machine.life == Life::alive)
    names.push_back(labelled(machine.label));
  return names;
}

Names containing(const Application& application) {
  return {all<Application>(), users_of(application.charm)};
}

Names containing(const Unit& unit) {
  Names names{all<Unit>(), units_of(unit.application), units_on(unit.machine)};
  if (unit.life == Life::alive) names.push_back(living_units_of(unit.application));
  if (!unit.principal.empty()) names.push_back(subordinates_of(unit.principal));
  return names;
}

Names containing(const Report& report) {
  Names names;
  if (report.failure) names.emplace_back(failed_units);
  if (report.has_turn) names.push_back(turns_of(wire::application_of(report.unit)));
  return names;
}

Names containing(const Relation& relation) {
  Names names{all<Relation>()};
  for (const wire::Side& side : relation.sides) names.push_back(relations_of(side.application));
  return names;
}

Names containing(const Member& member) {
  if (!member.in_scope) return {settings_of(member.relation)};
  return {settings_of(member.relation), members_of(member.relation), memberships_of(member.unit),
          scope(member.relation, member.container, wire::application_of(member.unit))};
}

Names containing(const Charm& /*charm*/) {
  return {all<Charm>()};
}

Names containing(const Cleanup& /*cleanup*/) {
  return {all<Cleanup>()};
}

Names containing(const Storage& storage) {
  Names names{all<Storage>(), storage_on(storage.machine)};
  if (!storage.unit.empty()) names.push_back(storage_of(storage.unit));
  return names;
}

Names containing(const Release& release) {
  return {releases_of(release.application), users_of(release.charm)};
}

Names containing(const Rollout& /*rollout*/) {
  return {all<Rollout>()};
}

Names containing(const Leadership& leadership) {
  Names names{all<Leadership>()};
  if (leadership.is_vacant) names.emplace_back(vacant_leaderships);
  return names;
}

Names containing(const ApplicationBag& bag) {
  return {bags_read_by(bag.reader)};
}

Names containing(const Resource& resource) {
  return {all<Resource>(), resources_of(resource.application)};
}

Names containing(const Secret& secret) {
  std::set<std::string> names{all<Secret>(), secrets_for(wire::application_of(secret.info.owner))};
  for (const wire::Grant& grant : secret.info.grants) {
    names.insert(secrets_for(wire::application_of(grant.reader)));
  }
  return {names.begin(), names.end()};
}

Names containing(const SecretRevision& revision) {
  return {revisions_of(revision.secret)};
}

Names containing(const SecretReader& reader) {
  return {readers_of(reader.secret), readings_by(reader.unit),
          readings_from(wire::application_of(reader.owner))};
}

}  // namespace drover::model::group
