#include "agent/uniter/observer.hpp"

#include "agent/station/commands.hpp"
#include "wire/names.hpp"

namespace drover::agent {
namespace {

constexpr const char* members_kind = "relation-units";

}  // namespace

Observer::Observer(Link& link, const std::string& machine, std::string unit)
    : link_(link), unit_(std::move(unit)), watches_(link, wire::uniter::watch, unit_) {
  watches_.add("unit", unit_);
  watches_.add("subordinates", unit_);
  watches_.add("machine", machine);
  watches_.add("application-relations", wire::application_of(unit_));
  watches_.add("unit-surroundings", unit_);
  watches_.add("model-config", "");
  watches_.add(wire::commands_kind, unit_);
}

Task<void> Observer::catch_up() {
  for (;;) {
    const bool has_opened_watchers =
        !std::exchange(wait_has_taken_all_, false) && absorb(co_await watches_.poll());
    if (!view_is_stale_ && !has_opened_watchers) break;
    if (!std::exchange(view_is_stale_, false)) continue;
    remote_.view = co_await link_.call(wire::uniter::view, unit_);
    watch_live_relations();
  }
  remote_.hash_config();
}

Task<void> Observer::rest(std::optional<Duration> limit) {
  wait_has_taken_all_ = !absorb(co_await watches_.wait(limit));
}

Task<void> Observer::stall() {
  wait_has_taken_all_ = !absorb(co_await watches_.wait_unfinished());
}

bool Observer::absorb(const Watches::Events& events) {
  for (const Watches::Event& event : events) {
    const std::string& kind = event.watch.kind;
    if (kind == members_kind && !event.refused) {
      remote_.take_members(event.watch.relation, from_json<wire::RelationUnitsChange>(event.value),
                           event.is_first);
    } else if (kind == wire::commands_kind) {
      std::ranges::move(commands_in(event.value), std::back_inserter(commands_));
    } else if (kind == "model-config") {
      // There is no event while the store has no valid config.
      if (event.value.is_object()) remote_.model_config = event.value.get_object();
    } else {
      view_is_stale_ = true;
    }
  }
  return !events.empty() && events.front().is_first;
}

void Observer::watch_live_relations() {
  std::set<int> live;
  for (const auto& [id, relation] : remote_.view.relations) {
    if (!remote_.is_live(relation)) continue;
    live.insert(id);
    watches_.add(members_kind, unit_, id);
  }
  for (const int id : std::exchange(watched_relations_, live)) {
    if (live.contains(id)) continue;
    watches_.drop(members_kind, unit_, id);
    remote_.members.erase(id);
  }
}

}  // namespace drover::agent
