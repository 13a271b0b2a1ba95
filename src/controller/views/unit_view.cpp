#include "controller/views/unit_view.hpp"

#include "model/rules/leadership.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/secrets.hpp"
#include "model/rules/storage.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

wire::uniter::RelationView view_of_relation(const model::State& state, const model::Unit& unit,
                                            const model::Relation& relation) {
  const auto member = state.find<model::Member>(model::Member::key_of(relation.id, unit.name));
  const std::string& remote = relation.side_facing(unit.application).application;
  const auto bag = state.find<model::ApplicationBag>(model::Member::key_of(relation.id, remote));
  return {.life = relation.life,
          .endpoint = relation.side_of(unit.application).endpoint,
          .remote_application = remote,
          .in_scope = member && member->in_scope,
          .must_wait = model::must_wait_to_enter(state, unit, relation),
          .application_version = bag ? bag->version : 0};
}

wire::uniter::LeadershipView view_of_leadership(const model::State& state,
                                                const model::Unit& unit) {
  const auto& leadership = state.get<model::Leadership>(unit.application);
  const bool leads = leadership.unit == unit.name;
  return {.is_leader = leads,
          .must_resign = leads && unit.life != wire::Life::alive &&
                         model::next_leader(state, unit.application),
          .term = leadership.term,
          .version = leadership.version};
}

wire::uniter::StorageView view_of_storage(const charm::Metadata& charm,
                                          const model::Storage& storage) {
  const std::vector<std::string> name_and_number = split(storage.id, '/');
  const auto store = charm.stores.find(name_and_number.front());
  wire::uniter::StorageView view{.size_mb = storage.size_mb, .is_detaching = storage.is_detaching};
  if (store == charm.stores.end() || store->second.location.empty()) return view;
  view.location = store->second.location + (store->second.most > 1 ? "/" + storage.id : "");
  return view;
}

std::map<std::string, wire::Status> goals_of(const model::State& state,
                                             const std::string& application) {
  std::map<std::string, wire::Status> goals;
  for (const auto& unit : state.records<model::Unit>(model::group::units_of(application))) {
    if (unit->life == wire::Life::dead) continue;
    wire::Status& goal = goals[unit->name] = state.get<model::Report>(unit->name).workload;
    if (goal.current == "unknown") goal.current = "waiting";
    if (unit->life == wire::Life::dying) goal.current = "dying";
  }
  return goals;
}

}  // namespace

wire::uniter::UnitView view_of_unit(const model::State& state, const std::string& name) {
  const auto& unit = state.get<model::Unit>(name);
  const auto& report = state.get<model::Report>(name);
  const model::Release& release = state.release_of(unit);
  const charm::Metadata& charm = state.charm_of(unit);
  wire::uniter::UnitView view{
      .life = unit.life,
      .principal = unit.principal,
      .has_subordinates = !state.keys(model::group::subordinates_of(name)).empty(),
      .addresses = state.get<model::Machine>(unit.machine).addresses,
      .openings = unit.openings,
      .workload = report.workload,
      .failure = report.failure,
      .resolution = unit.resolution,
      .next_relation = state.next_in(model::relation_sequence),
      .charm_id = release.charm,
      .generation = release.generation,
      .config = charm::with_defaults(charm.options, release.config),
      .is_paused = state.is_paused(unit),
      .is_trusted = state.get<model::Application>(unit.application).is_trusted,
      .leadership = view_of_leadership(state, unit),
      .storage_room = model::storage_room(state, unit),
      .secret_events = model::secret_events_for(state, unit)};
  for (const auto& storage : state.records<model::Storage>(model::group::storage_of(name))) {
    view.storage[storage->id] = view_of_storage(charm, *storage);
  }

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

wire::uniter::GoalState goal_state_of(const model::State& state, const std::string& name) {
  const auto& unit = state.get<model::Unit>(name);
  wire::uniter::GoalState goal{.units = goals_of(state, unit.application)};
  for (const auto& relation :
       state.records<model::Relation>(model::group::relations_of(unit.application))) {
    if (relation->is_peer() || !model::takes_part(state, unit, *relation)) continue;
    const std::string& remote = relation->side_facing(unit.application).application;
    auto& others = goal.relations[relation->side_of(unit.application).endpoint.name];
    others.merge(goals_of(state, remote));
    others[remote] = {.current = relation->life == wire::Life::alive ? "joined" : "broken",
                      .since = state.get<model::Machine>(unit.machine).since};
  }
  return goal;
}

std::vector<wire::client::RelationContents> relation_contents_of(const model::State& state,
                                                                 const std::string& name) {
  const auto& unit = state.get<model::Unit>(name);
  std::vector<wire::client::RelationContents> all;
  for (const auto& relation :
       state.records<model::Relation>(model::group::relations_of(unit.application))) {
    if (!model::takes_part(state, unit, *relation)) continue;
    const wire::Side& remote = relation->side_facing(unit.application);
    wire::client::RelationContents& contents = all.emplace_back();
    contents.id = relation->id;
    contents.endpoint = relation->side_of(unit.application).endpoint.name;
    contents.remote_endpoint = remote.endpoint.name;
    contents.remote_application =
        model::visible_application_bag(state, unit, relation->id, remote.application).value();
    for (const auto& member :
         state.records<model::Member>(model::group::members_of(relation->id))) {
      if (member->unit == name) {
        contents.own = member->settings;
      } else if (model::visible_member(state, unit, relation->id, member->unit)) {
        contents.units[member->unit] = member->settings;
      }
    }
  }
  return all;
}

}  // namespace drover::controller
