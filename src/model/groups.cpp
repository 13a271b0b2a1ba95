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

Names containing(const Machine& machine) {
  Names names{all<Machine>()};
  if (machine.failures > 0) names.emplace_back(failed_machines);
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
  return report.failure ? Names{failed_units} : Names{};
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

}  // namespace drover::model::group
