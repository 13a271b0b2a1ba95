#include "watch/kinds.hpp"

#include "model/model_config.hpp"
#include "model/rules/relations.hpp"
#include "wire/names.hpp"

namespace drover::watch {
namespace {

using model::Application;
using model::Delta;
using model::Machine;
using model::Member;
using model::Ref;
using model::Unit;
namespace group = model::group;

/// A watcher of one table. It starts by telling `feed` that each of `present` came.
template <typename Merge, typename Record, typename Feed>
Watch<Merge> watch_table(Hub& hub, const std::string& topic, const std::string& party, Merge merge,
                         const std::vector<Ref<Record>>& present, Feed feed) {
  for (const Ref<Record>& record : present) {
    if (record) feed(merge, Delta<Record>{nullptr, record});
  }
  return std::make_unique<Watcher<Merge>>(hub, std::vector{topic}, party, std::move(merge),
                                          [feed](Merge& into, const model::Change& change) {
                                            feed(into, std::get<Delta<Record>>(change));
                                          });
}

template <typename Record>
std::optional<wire::Life> life_of(const Ref<Record>& record) {
  return record ? std::optional(record->life) : std::nullopt;
}

template <typename Record>
Watch<LifeMerge> watch_lives(Hub& hub, const std::string& group, const std::string& party,
                             LifeMerge::AfterDeath after_death) {
  return watch_table(hub, group, party, LifeMerge(after_death), hub.state().records<Record>(group),
                     [](LifeMerge& merge, const Delta<Record>& delta) {
                       merge.observe(delta.latest().key(), life_of(delta.before),
                                     life_of(delta.after));
                     });
}

/// `settings_in` gives a record's settings, or none if they are not to be delivered.
template <typename Record, typename Project>
Watch<SettingsMerge> watch_settings(Hub& hub, const std::string& key, const std::string& party,
                                    Project settings_in) {
  return watch_table(hub, model::path_of<Record>(key), party, SettingsMerge(),
                     std::vector{hub.state().find<Record>(key)},
                     [settings_in](SettingsMerge& merge, const Delta<Record>& delta) {
                       if (delta.after) merge.observe(settings_in(*delta.after));
                     });
}

std::optional<std::int64_t> version_in_scope(const Ref<Member>& member) {
  return member && member->in_scope ? std::optional(member->version) : std::nullopt;
}

template <typename Merge, typename Observe>
Watch<Merge> watch_others(Hub& hub, int relation, const std::string& unit, const std::string& party,
                          Observe observe) {
  const auto& viewer = hub.state().get<Unit>(unit);
  const auto& shared = hub.state().get<model::Relation>(std::to_string(relation));
  if (!model::takes_part(hub.state(), viewer, shared)) {
    throw Error(ErrorKind::invalid, "{} has no part in relation {}", unit, relation);
  }
  const std::string scope = group::scope(relation, model::container_of(viewer, shared),
                                         shared.side_facing(viewer.application).application);
  return watch_table(hub, scope, party, Merge(), hub.state().records<Member>(scope),
                     [unit, observe](Merge& merge, const Delta<Member>& delta) {
                       if (delta.latest().unit == unit) return;
                       observe(merge, delta.latest().unit, version_in_scope(delta.before),
                               version_in_scope(delta.after));
                     });
}

Watch<NotifyMerge> watch_topic(Hub& hub, const std::string& topic, const std::string& party,
                               bool (*matters)(const model::Change&)) {
  return std::make_unique<Watcher<NotifyMerge>>(
      hub, std::vector{topic}, party, NotifyMerge(),
      [matters](NotifyMerge& merge, const model::Change& change) {
        if (matters(change)) merge.observe();
      });
}

void note_possible_shortfall(const model::State& state, IdsMerge& merge,
                             const model::Change& change) {
  if (const auto* application = std::get_if<Delta<Application>>(&change)) {
    const int before = application->before ? application->before->min_units : 0;
    if (application->after && application->after->min_units > before) {
      merge.observe(application->after->name);
    }
    return;
  }
  const auto& unit = std::get<Delta<Unit>>(change);
  if (life_of(unit.before) != wire::Life::alive || life_of(unit.after) == wire::Life::alive) return;
  const Ref<Application> owner = state.find<Application>(unit.before->application);
  if (owner && owner->min_units > 0) merge.observe(owner->name);
}

void note_firewall_change(const model::State& state, IdsMerge& merge, const model::Change& change) {
  if (const auto* machine = std::get_if<Delta<Machine>>(&change)) {
    const auto whereabouts = [](const Ref<Machine>& record) {
      return record ? std::pair(record->instance, record->addresses)
                    : std::pair(std::string(), wire::Addresses());
    };
    if (whereabouts(machine->before) != whereabouts(machine->after)) {
      merge.observe(machine->latest().id);
    }
  } else if (const auto* unit = std::get_if<Delta<Unit>>(&change)) {
    const auto openings = [](const Ref<Unit>& record) {
      return record ? record->openings : wire::uniter::Openings{};
    };
    if (openings(unit->before) != openings(unit->after)) merge.observe(unit->latest().machine);
  } else {
    const auto& application = std::get<Delta<Application>>(change);
    if (!application.before || !application.after) return;
    const auto exposure = [](const Ref<Application>& record) {
      return std::tie(record->exposed, record->exposed_to);
    };
    if (exposure(application.before) == exposure(application.after)) return;
    for (const Ref<Unit>& each : state.records<Unit>(group::units_of(application.after->name))) {
      merge.observe(each->machine);
    }
  }
}

}  // namespace

Watch<NotifyMerge> entity(Hub& hub, const std::string& path, const std::string& party) {
  return watch_topic(hub, path, party, [](const model::Change&) { return true; });
}

template <typename Record>
Watch<LifeMerge> lifecycle(Hub& hub, const std::string& group, const std::string& party) {
  return watch_lives<Record>(hub, group, party, LifeMerge::AfterDeath::silence);
}

template Watch<LifeMerge> lifecycle<Machine>(Hub&, const std::string&, const std::string&);
template Watch<LifeMerge> lifecycle<Application>(Hub&, const std::string&, const std::string&);
template Watch<LifeMerge> lifecycle<Unit>(Hub&, const std::string&, const std::string&);
template Watch<LifeMerge> lifecycle<model::Relation>(Hub&, const std::string&, const std::string&);

Watch<LifeMerge> units(Hub& hub, const std::string& group, const std::string& party) {
  return watch_lives<Unit>(hub, group, party, LifeMerge::AfterDeath::report_removal);
}

Watch<SettingsMerge> config(Hub& hub, const std::string& application, const std::string& party) {
  return watch_settings<model::Config>(
      hub, application, party,
      [&state = hub.state()](const model::Config& record) -> std::optional<JsonObject> {
        // The application may have gone later in the same batch.
        if (!state.find<Application>(record.application)) return std::nullopt;
        return charm::with_defaults(state.charm_of(record.application).options, record.values);
      });
}

Watch<SettingsMerge> relation_settings(Hub& hub, int relation, const std::string& unit,
                                       const std::string& party) {
  return watch_settings<Member>(
      hub, Member::key_of(relation, unit), party,
      [](const Member& member) { return to_json(member.settings).as_object(); });
}

Watch<SettingsMerge> model_config(Hub& hub, const std::string& party) {
  return watch_settings<model::ModelConfig>(hub, model::only, party, model::effective_config);
}

Watch<ScopeMerge> relation_scope(Hub& hub, int relation, const std::string& unit,
                                 const std::string& party) {
  return watch_others<ScopeMerge>(
      hub, relation, unit, party,
      [](ScopeMerge& merge, const std::string& other, auto before, auto after) {
        merge.observe(other, before.has_value(), after.has_value());
      });
}

Watch<RelationUnitsMerge> relation_units(Hub& hub, int relation, const std::string& unit,
                                         const std::string& party) {
  return watch_others<RelationUnitsMerge>(hub, relation, unit, party,
                                          std::mem_fn(&RelationUnitsMerge::observe));
}

Watch<IdsMerge> min_units(Hub& hub, const std::string& party) {
  IdsMerge merge;
  for (const Ref<Application>& application : hub.state().records<Application>()) {
    if (application->min_units > 0) merge.observe(application->name);
  }
  return std::make_unique<Watcher<IdsMerge>>(
      hub, std::vector{group::all<Application>(), group::all<Unit>()}, party, std::move(merge),
      std::bind_front(note_possible_shortfall, std::cref(hub.state())));
}

Watch<IdsMerge> ports(Hub& hub, const std::string& party) {
  IdsMerge merge;
  for (const Ref<Machine>& machine : hub.state().records<Machine>()) {
    if (!machine->instance.empty()) merge.observe(machine->id);
  }
  return std::make_unique<Watcher<IdsMerge>>(
      hub, std::vector{group::all<Machine>(), group::all<Unit>(), group::all<Application>()}, party,
      std::move(merge), std::bind_front(note_firewall_change, std::cref(hub.state())));
}

Watch<NotifyMerge> cleanups(Hub& hub, const std::string& party) {
  return watch_topic(hub, group::all<model::Cleanup>(), party, [](const model::Change& change) {
    return std::get<Delta<model::Cleanup>>(change).after != nullptr;
  });
}

Watch<NotifyMerge> unit_surroundings(Hub& hub, const std::string& unit, const std::string& party) {
  const std::string application = wire::application_of(unit);
  // A change that falls under two of these is observed twice, which is harmless here.
  const std::vector<std::string> topics{model::path_of<model::Info>(model::only),
                                        model::path_of<Application>(application),
                                        model::path_of<model::Leadership>(application),
                                        group::bags_read_by(application),
                                        group::storage_of(unit),
                                        group::secrets_for(application),
                                        group::readings_by(unit),
                                        group::readings_from(application)};
  return std::make_unique<Watcher<NotifyMerge>>(
      hub, topics, party, NotifyMerge(),
      [](NotifyMerge& merge, const model::Change& /*change*/) { merge.observe(); });
}

Watch<NotifyMerge> machine_storage(Hub& hub, const std::string& machine, const std::string& party) {
  return entity(hub, group::storage_on(machine), party);
}

}  // namespace drover::watch
