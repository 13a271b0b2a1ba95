#include "model/rules/relations.hpp"

#include <algorithm>

#include "charm/endpoints.hpp"
#include "model/rules/guards.hpp"
#include "model/rules/units.hpp"
#include "wire/names.hpp"
#include "wire/networks.hpp"

namespace drover::model {
namespace {

void check_is_new(const State& state, const Relation& wanted) {
  const std::string& application = wanted.sides.front().application;
  for (const Ref<Relation>& relation : state.records<Relation>(group::relations_of(application))) {
    // By name, since a refresh may have changed an endpoint's limit.
    if (relation->label() != wanted.label()) continue;
    if (relation->life == Life::alive) {
      throw Error(ErrorKind::already_exists, "relation '{}' already exists", wanted.label());
    }
    throw Error(ErrorKind::refused, "relation '{}' is still being removed", wanted.label())
        .with_hint("run `drover wait`, then try again");
  }
}

void check_limit(const State& state, const wire::Side& side) {
  if (side.endpoint.limit == 0) return;
  const auto taken =
      std::ranges::count_if(state.records<Relation>(group::relations_of(side.application)),
                            [&](const Ref<Relation>& relation) {
                              return relation->side_of(side.application).label() == side.label();
                            });
  if (taken < side.endpoint.limit) return;
  throw Error(ErrorKind::refused, "'{}' already has the {} relation(s) that its charm allows",
              side.label(), side.endpoint.limit)
      .with_hint("remove one first, with `drover remove-relation`");
}

bool is_meant_by(const Relation& relation, const charm::EndpointName& name) {
  return relation.involves(name.application) &&
         (name.endpoint.empty() ||
          relation.side_of(name.application).endpoint.name == name.endpoint);
}

/// Whether entering gives this unit a subordinate, unless it has one.
bool brings_subordinate(const Unit& unit, const Relation& relation) {
  return relation.scope == wire::Scope::container && unit.principal.empty() && !relation.is_peer();
}

Ref<Unit> subordinate_from(const State& state, const Unit& unit, const Relation& relation) {
  const std::string& application = relation.side_facing(unit.application).application;
  for (const Ref<Unit>& subordinate : state.records<Unit>(group::subordinates_of(unit.name))) {
    if (subordinate->application == application) return subordinate;
  }
  return nullptr;
}

wire::Bag first_settings(const Machine& machine) {
  const std::string& address = machine.addresses.private_address;
  return {{"private-address", address},
          {"ingress-address", address},
          {"egress-subnets", address + (wire::is_ipv6(address) ? "/128" : "/32")}};
}

}  // namespace

Relation add_relation(Draft& draft, const std::string& first, const std::string& second) {
  check_accepts_additions(draft.state());
  const charm::EndpointName one = charm::parse_endpoint_name(first);
  const charm::EndpointName other = charm::parse_endpoint_name(second);
  living_application(draft.state(), one.application);
  living_application(draft.state(), other.application);

  const auto sides = charm::infer_relation(one, draft->charm_of(one.application), other,
                                           draft->charm_of(other.application));
  Relation relation{.sides = {sides.begin(), sides.end()}};
  check_is_new(draft.state(), relation);
  for (const wire::Side& side : sides) {
    check_limit(draft.state(), side);
    if (side.endpoint.scope == wire::Scope::container) relation.scope = wire::Scope::container;
  }
  relation.id = draft.take_number(relation_sequence);
  draft.put(relation);
  return relation;
}

void add_peer_relation(Draft& draft, const wire::Side& side) {
  draft.put(Relation{
      .id = draft.take_number(relation_sequence), .scope = side.endpoint.scope, .sides = {side}});
}

const Relation& find_relation(const State& state, const std::string& first,
                              const std::string& second) {
  const charm::EndpointName one = charm::parse_endpoint_name(first);
  const charm::EndpointName other = charm::parse_endpoint_name(second);
  state.get<Application>(one.application);
  state.get<Application>(other.application);
  if (one.application == other.application) {
    throw Error(ErrorKind::invalid, "a peer relation goes only with its application");
  }

  std::vector<Ref<Relation>> matches;
  std::vector<std::string> labels;
  for (const auto& relation : state.records<Relation>(group::relations_of(one.application))) {
    if (!is_meant_by(*relation, one) || !is_meant_by(*relation, other)) continue;
    matches.push_back(relation);
    labels.push_back("'" + relation->label() + "'");
  }
  if (matches.size() == 1) return *matches.front();
  if (matches.empty()) {
    throw Error(ErrorKind::not_found, "relation '{} {}' not found", first, second)
        .with_hint("`drover status --relations` lists the relations");
  }
  throw Error(ErrorKind::invalid, "'{} {}' is ambiguous: it could be {}", first, second,
              join(labels, " or "))
      .with_hint("name the endpoints");
}

bool takes_part(const State& state, const Unit& unit, const Relation& relation) {
  if (!relation.involves(unit.application)) return false;
  // During a rollout, the unit's charm may be one that lacks the endpoint.
  const bool is_known = std::ranges::count(state.charm_of(unit).endpoints,
                                           relation.side_of(unit.application).endpoint.name,
                                           &wire::Endpoint::name) > 0;
  if (!is_known && !state.find<Member>(Member::key_of(relation.id, unit.name))) return false;
  if (relation.scope == wire::Scope::global || unit.principal.empty()) return true;
  const std::string& other = relation.side_facing(unit.application).application;
  return other == wire::application_of(unit.principal) || state.get<Application>(other).subordinate;
}

std::string container_of(const Unit& unit, const Relation& relation) {
  if (relation.scope == wire::Scope::global) return "";
  return unit.principal.empty() ? unit.name : unit.principal;
}

bool must_wait_to_enter(const State& state, const Unit& unit, const Relation& relation) {
  if (!brings_subordinate(unit, relation)) return false;
  const Ref<Unit> earlier = subordinate_from(state, unit, relation);
  return earlier && earlier->life != Life::alive;
}

void enter_scope(Draft& draft, const std::string& unit, int relation) {
  const auto& entrant = draft->get<Unit>(unit);
  const Ref<Relation> entered = draft->find<Relation>(std::to_string(relation));
  if (!entered || entered->life != Life::alive || entrant.life != Life::alive) return;
  // Until its agent has started, a unit is removed with no winding down.
  if (!draft->get<Machine>(entrant.machine).started) return;
  if (!takes_part(draft.state(), entrant, *entered)) return;
  if (must_wait_to_enter(draft.state(), entrant, *entered)) return;
  if (const Ref<Member> known = draft->find<Member>(Member::key_of(relation, unit))) {
    // It was expelled when its machine ended, and the machine has come back.
    draft.edit<Member>(known->key(), [](Member& member) { member.in_scope = true; });
    return;
  }

  draft.put(Member{.relation = relation,
                   .unit = unit,
                   .container = container_of(entrant, *entered),
                   .settings = first_settings(draft->get<Machine>(entrant.machine))});

  const auto& other =
      draft->get<Application>(entered->side_facing(entrant.application).application);
  if (brings_subordinate(entrant, *entered) && other.life == Life::alive &&
      !subordinate_from(draft.state(), entrant, *entered)) {
    add_subordinate(draft, other.name, entrant);
  }
}

Ref<Member> visible_member(const State& state, const Unit& reader, int relation,
                           const std::string& member) {
  const Ref<Relation> shared = state.find<Relation>(std::to_string(relation));
  const Ref<Member> record = state.find<Member>(Member::key_of(relation, member));
  if (!shared || !record || !takes_part(state, reader, *shared)) return nullptr;
  if (record->container != container_of(reader, *shared)) return nullptr;
  const bool is_across =
      wire::application_of(member) == shared->side_facing(reader.application).application;
  return is_across || member == reader.name ? record : nullptr;
}

std::optional<wire::Bag> visible_application_bag(const State& state, const Unit& reader,
                                                 int relation, const std::string& application) {
  const Ref<Relation> shared = state.find<Relation>(std::to_string(relation));
  if (!shared || !takes_part(state, reader, *shared)) return std::nullopt;
  const bool is_across = application == shared->side_facing(reader.application).application;
  const bool is_own = application == reader.application && state.is_leader(reader.name);
  if (!is_across && !is_own) return std::nullopt;
  const auto bag = state.find<ApplicationBag>(Member::key_of(relation, application));
  return bag ? bag->settings : wire::Bag();
}

}  // namespace drover::model
