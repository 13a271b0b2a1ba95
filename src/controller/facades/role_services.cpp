// The Uniter facade's methods for units that run a role.

#include "controller/facades/facades.hpp"
#include "model/rules/relations.hpp"
#include "model/rules/roles.hpp"
#include "wire/roles.hpp"

namespace drover::controller {
namespace {

using wire::uniter::Neighbour;

Neighbour as_neighbour(Host& host, const std::string& name) {
  const auto& machine =
      host.state().get<model::Machine>(host.state().get<model::Unit>(name).machine);
  const auto inventory = host.provider().inventory_of(machine.instance);
  return {.unit = name,
          .addresses = machine.addresses,
          .hostname = machine.hostname,
          .inventory_name = inventory ? inventory->name : ""};
}

wire::uniter::Acquaintance acquaintance_in(Host& host, const model::Unit& unit,
                                           const model::Relation& relation) {
  const model::State& state = host.state();
  const std::string& remote = relation.side_facing(unit.application).application;
  wire::uniter::Acquaintance acquaintance{
      .relation = relation.id,
      .endpoint = relation.side_of(unit.application).endpoint,
      .application = remote,
      .application_settings =
          model::visible_application_bag(state, unit, relation.id, remote).value_or(wire::Bag())};
  const std::string scope =
      model::group::scope(relation.id, model::container_of(unit, relation), remote);
  for (const auto& member : state.records<model::Member>(scope)) {
    if (member->unit == unit.name) continue;
    acquaintance.units.push_back(as_neighbour(host, member->unit));
    acquaintance.units.back().settings = member->settings;
  }
  return acquaintance;
}

std::set<std::string> circling_in(const Cause& cause, const std::string& application) {
  const auto own = cause.laps.find(application);
  if (own == cause.laps.end() || own->second < wire::uniter::most_laps) return {};
  std::set<std::string> circling;
  for (const auto& [name, laps] : cause.laps) {
    // One that only set it off has been passed once or twice.
    if (laps >= wire::uniter::most_laps / 4) circling.insert(name);
  }
  return circling;
}

wire::uniter::Outlook outlook_of(Session& session, const std::string& name) {
  Host& host = session.host();
  const model::State& state = host.state();
  const auto& unit = state.get<model::Unit>(name);
  const model::Release& release = state.release_of(unit);
  wire::uniter::Outlook outlook{
      .life = std::max(
          {unit.life, state.get<model::Application>(unit.application).life, state.info().life}),
      .charm_id = release.charm,
      .self = as_neighbour(host, name),
      .leader = state.get<model::Leadership>(unit.application).unit,
      .config = release.config,
      .inventory = host.provider().inventory_of(state.get<model::Machine>(unit.machine).instance),
      .vaults =
          model::unsealed_vaults(state.get<model::Charm>(release.charm), host.world().secrets_key),
      .circling = circling_in(host.activity_of(name), unit.application)};

  for (const auto& own : state.records<model::Member>(model::group::memberships_of(name))) {
    const auto& relation = state.get<model::Relation>(std::to_string(own->relation));
    if (relation.life == wire::Life::alive)
      outlook.relations.push_back(acquaintance_in(host, unit, relation));
  }
  for (const auto& secret :
       state.records<model::Secret>(model::group::secrets_for(unit.application))) {
    if (secret->info.owner.empty()) outlook.secrets[secret->info.label] = secret->info.id;
  }
  return outlook;
}

/// The calls that wait for a turn. One whose hook has ended meanwhile must not get it.
class TurnQueue {
 public:
  Task<void> take(Session& session, std::string unit) {
    const auto ticket = std::make_shared<Nothing>();
    const Key key{&session, unit};
    tickets_[key] = ticket;
    const auto is_wanted = [&] {
      return tickets_.contains(key) && tickets_.at(key).lock() == ticket;
    };
    const auto try_taking = [&](model::Draft& draft) {
      if (!is_wanted()) return true;
      if (!model::is_turn_free(draft.state(), unit)) return false;
      model::set_turn(draft, unit, true);
      return true;
    };
    do {
      while (is_wanted() && !model::is_turn_free(session.state(), unit))
        co_await session.host().stirred().wait();
    } while (!co_await session.decide(try_taking));
  }

  Task<void> end(Session& session, std::string unit) {
    tickets_.erase({&session, unit});
    std::erase_if(tickets_, [](const auto& entry) { return entry.second.expired(); });
    co_await session.change([&](model::Draft& draft) { model::set_turn(draft, unit, false); });
  }

 private:
  using Key = std::pair<const Session*, std::string>;
  std::map<Key, std::weak_ptr<Nothing>> tickets_;
};

}  // namespace

void add_role_services(Facades& facades) {
  add_for_agent(facades, wire::uniter::outlook, its_unit, outlook_of);

  const auto turns = std::make_shared<TurnQueue>();
  add_for_agent(
      facades, wire::uniter::take_turn, its_unit,
      [turns](Session& session, const std::string& unit) { return turns->take(session, unit); });
  add_for_agent(
      facades, wire::uniter::end_turn, its_unit,
      [turns](Session& session, const std::string& unit) { return turns->end(session, unit); });
}

}  // namespace drover::controller
