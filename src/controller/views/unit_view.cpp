#include "controller/views/unit_view.hpp"

#include "model/rules/relations.hpp"

namespace drover::controller {
namespace {

wire::uniter::RelationView view_of_relation(const model::State& state, const model::Unit& unit,
                                            const model::Relation& relation) {
  const auto member = state.find<model::Member>(model::Member::key_of(relation.id, unit.name));
  return {.life = relation.life,
          .endpoint = relation.side_of(unit.application).endpoint,
          .remote_application = relation.side_facing(unit.application).application,
          .in_scope = member && member->in_scope,
          .must_wait = model::must_wait_to_enter(state, unit, relation)};
}

}  // namespace

wire::uniter::UnitView view_of_unit(const model::State& state, const std::string& name) {
  const auto& unit = state.get<model::Unit>(name);
  const auto& report = state.get<model::Report>(name);
  wire::uniter::UnitView view{
      .life = unit.life,
      .principal = unit.principal,
      .has_subordinates = !state.keys(model::group::subordinates_of(name)).empty(),
      .addresses = state.get<model::Machine>(unit.machine).addresses,
      .openings = unit.openings,
      .workload = report.workload,
      .failure = report.failure,
      .resolution = unit.resolution,
      .next_relation = state.next_in(model::relation_sequence)};

  const charm::Metadata& charm = state.charm_of(unit.application);
  for (const auto& [option, details] : charm.options) view.options.insert(option);
  for (const wire::Endpoint& endpoint : charm.endpoints) view.endpoints.insert(endpoint.name);
  view.endpoints.insert(charm.extra_bindings.begin(), charm.extra_bindings.end());

  const std::string relations = model::group::relations_of(unit.application);
  for (const auto& relation : state.records<model::Relation>(relations)) {
    if (!model::takes_part(state, unit, *relation)) continue;
    view.relations[relation->id] = view_of_relation(state, unit, *relation);
  }
  return view;
}

wire::deployer::Assignments assignments_of(const model::State& state, const std::string& machine) {
  wire::deployer::Assignments assigned{.last_serial =
                                           state.get<model::Machine>(machine).last_serial};
  for (const auto& unit : state.records<model::Unit>(model::group::units_on(machine))) {
    assigned.units[unit->name] = {unit->life, unit->serial};
  }
  return assigned;
}

}  // namespace drover::controller
