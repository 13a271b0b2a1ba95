#include "controller/events/picture.hpp"

#include <algorithm>

#include "base/sorting.hpp"
#include "controller/views/parties.hpp"
#include "controller/views/status.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

template <typename Record, typename... Candidates>
constexpr bool is_one_of = (std::same_as<Record, Candidates> || ...);

template <typename Record>
bool has_any(const model::State& state) {
  return !state.keys(model::group::all<Record>()).empty();
}

}  // namespace

SharedEvent share_event(wire::client::Event event) {
  const std::size_t bytes = encode(event).size();
  return std::make_shared<const SizedEvent>(SizedEvent{.event = std::move(event), .bytes = bytes});
}

Picture::Picture(const Scene& scene, Outline outline, Timestamp now)
    : outline_(std::move(outline)) {
  using model::group::all;
  note_model();
  doubted_[Type::machine] = scene.state.keys(all<model::Machine>());
  doubted_[Type::application] = scene.state.keys(all<model::Application>());
  doubted_[Type::unit] = scene.state.keys(all<model::Unit>());
  doubted_[Type::relation] = scene.state.keys(all<model::Relation>());
  doubted_[Type::storage] = scene.state.keys(all<model::Storage>());
  refresh(scene, now);
}

void Picture::note(const model::Change& change, const model::State& state) {
  const auto note_delta = [&]<typename Record>(const model::Delta<Record>& delta) {
    const Record& record = delta.latest();
    if constexpr (is_one_of<Record, model::Info, model::ModelConfig, model::Rollout>) {
      note_model();
    } else if constexpr (is_one_of<Record, model::Machine>) {
      doubt(Type::machine, record.id);
      if (delta.before && delta.before->fate != model::Fate::running) note_model();
    } else if constexpr (is_one_of<Record, model::Application>) {
      note_application(delta);
    } else if constexpr (is_one_of<Record, model::Config, model::ApplicationReport,
                                   model::Resource>) {
      doubt(Type::application, record.application);
    } else if constexpr (is_one_of<Record, model::Unit, model::Report>) {
      doubt(Type::unit, record.key());
    } else if constexpr (is_one_of<Record, model::Leadership>) {
      if (delta.before) doubt(Type::unit, delta.before->unit);
      doubt(Type::unit, record.unit);
    } else if constexpr (is_one_of<Record, model::Relation>) {
      doubt(Type::relation, record.key());
    } else if constexpr (is_one_of<Record, model::Storage>) {
      doubt(Type::storage, record.id);
    }
  };
  std::visit(note_delta, change);

  // The notes on these draw on many kinds of record.
  if (has_any<model::Rollout>(state) || !state.keys(model::group::ended_machines).empty()) {
    note_model();
  }
}

void Picture::note_application(const model::Delta<model::Application>& delta) {
  doubt(Type::application, delta.latest().name);
  if (!delta.before || !delta.after) return;
  if (delta.before->release != delta.after->release || delta.before->floor != delta.after->floor) {
    released_.insert(delta.after->name);
  }
}

void Picture::note_party(const std::string& party, const model::State& state) {
  if (const std::optional<std::string> machine = party::machine_of_machiner(party)) {
    doubt(Type::machine, *machine);
  }
  if (const std::optional<std::string> unit = party::unit_of_uniter(party)) {
    doubt(Type::unit, *unit);
    if (state.find<model::Rollout>(wire::application_of(*unit))) note_model();
  }
}

std::vector<SharedEvent> Picture::refresh(const Scene& scene, Timestamp now) {
  const auto doubt_units = [&](const std::string& group) {
    for (const std::string& unit : scene.state.keys(group)) doubt(Type::unit, unit);
  };
  for (const std::string& name : std::exchange(released_, {})) {
    doubt_units(model::group::units_of(name));
  }
  // A unit's status draws on its machine's, and an application's on its units'.
  std::vector<SharedEvent> events = refresh_all(Type::machine, scene, now);
  for (const SharedEvent& machine : events)
    doubt_units(model::group::units_on(machine->event.name));
  for (const Type type :
       {Type::unit, Type::application, Type::relation, Type::storage, Type::model}) {
    std::ranges::move(refresh_all(type, scene, now), std::back_inserter(events));
  }

  // An entity comes after those that it refers to, and goes before them.
  const auto place = [](const SharedEvent& shared) {
    const int type = static_cast<int>(shared->event.type);
    const bool is_gone = shared->event.data.is_null();
    return std::pair(is_gone, is_gone ? -type : type);
  };
  sort_stably(events, place);
  return events;
}

std::vector<SharedEvent> Picture::refresh_all(Type type, const Scene& scene, Timestamp now) {
  std::vector<SharedEvent> events;
  auto& told = told_[type];
  for (const std::string& name : std::exchange(doubted_[type], {})) {
    Json data = look_at(type, name, scene);
    const auto before = told.find(name);
    if (before == told.end() ? data.is_null() : before->second->event.data == data) continue;
    events.push_back(
        share_event({.time = now, .type = type, .name = name, .data = std::move(data)}));
    if (events.back()->event.data.is_null()) {
      told.erase(before);
    } else {
      told[name] = events.back();
    }
  }
  return events;
}

Json Picture::look_at(Type type, const std::string& name, const Scene& scene) {
  const model::State& state = scene.state;
  switch (type) {
    case Type::machine: {
      const auto machine = state.find<model::Machine>(name);
      return machine ? to_json(status_of(scene, *machine)) : Json();
    }
    case Type::application: {
      const auto application = state.find<model::Application>(name);
      return application ? to_json(outline_of(scene, *application, worst_workload_in(name)))
                         : Json();
    }
    case Type::unit:
      return look_at_unit(name, scene);
    case Type::relation: {
      const auto relation = state.find<model::Relation>(name);
      return relation ? to_json(status_of(*relation)) : Json();
    }
    case Type::storage: {
      const auto storage = state.find<model::Storage>(name);
      return storage ? to_json(status_of(*storage)) : Json();
    }
    default:
      return to_json(outline_());
  }
}

Json Picture::look_at_unit(const std::string& name, const Scene& scene) {
  const std::string application = wire::application_of(name);
  const wire::Status worst_before = worst_workload_in(application);
  if (const auto earlier = workloads_.extract(name)) {
    const auto peers = ranked_.find({application, rank_from_worst(earlier.mapped())});
    peers->second.erase(name);
    if (peers->second.empty()) ranked_.erase(peers);
  }
  std::optional<wire::UnitStatus> status;
  if (const auto unit = scene.state.find<model::Unit>(name)) {
    status = status_of(scene, *unit);
    workloads_[name] = status->workload;
    ranked_[{application, rank_from_worst(status->workload)}].insert(name);
  }
  if (worst_workload_in(application) != worst_before) doubt(Type::application, application);
  return to_json(status);
}

wire::Status Picture::worst_workload_in(const std::string& application) const {
  const auto worst = ranked_.lower_bound({application, 0});
  if (worst == ranked_.end() || worst->first.first != application) return {};
  return workloads_.at(*worst->second.begin());
}

std::vector<SharedEvent> Picture::whole() const {
  std::vector<SharedEvent> events;
  for (const auto& [type, entities] : told_) {
    for (const auto& [name, event] : entities) events.push_back(event);
  }
  return events;
}

}  // namespace drover::controller
