#include "watch/merges.hpp"

#include <utility>

#include "base/digest.hpp"

namespace drover::watch {
namespace {

/// The order of the keys does not count.
std::string digest_of(const JsonObject& settings) {
  return sha256(encode(from_json<std::map<std::string, Json>>(settings)));
}

}  // namespace

Nothing NotifyMerge::take() {
  pending_ = false;
  return {};
}

Ids IdsMerge::take() {
  first_ = false;
  return std::exchange(pending_, {});
}

void LifeMerge::observe(const std::string& id, std::optional<wire::Life> before,
                        std::optional<wire::Life> after) {
  if (before == after) return;
  // What the reader last knew is settled by the first change since it read.
  const bool knows_it_as_ended = before == wire::Life::dead && after_death_ == AfterDeath::silence;
  const auto entry = pending_.try_emplace(id, before && !knows_it_as_ended).first;
  if (!after && !entry->second) pending_.erase(entry);
}

Ids LifeMerge::take() {
  first_ = false;
  Ids ids;
  for (const auto& [id, owed] : std::exchange(pending_, {})) ids.insert(id);
  return ids;
}

void SettingsMerge::observe(std::optional<JsonObject> settings) {
  if (!settings) return;
  pending_ = digest_of(*settings) == delivered_ ? std::nullopt : std::move(settings);
}

JsonObject SettingsMerge::take() {
  delivered_ = digest_of(pending_.value());
  return std::exchange(pending_, std::nullopt).value();
}

void ScopeMerge::observe(const std::string& unit, bool was_in, bool is_in) {
  if (was_in == is_in) return;
  std::set<std::string>& same_way = is_in ? pending_.entered : pending_.left;
  std::set<std::string>& other_way = is_in ? pending_.left : pending_.entered;
  if (other_way.erase(unit) == 0) same_way.insert(unit);
}

ScopeChange ScopeMerge::take() {
  first_ = false;
  return std::exchange(pending_, {});
}

void RelationUnitsMerge::observe(const std::string& unit, std::optional<std::int64_t> before,
                                 std::optional<std::int64_t> after) {
  if (before == after) return;
  scope_.observe(unit, before.has_value(), after.has_value());
  if (after) {
    changed_[unit] = *after;
  } else {
    changed_.erase(unit);
  }
}

wire::RelationUnitsChange RelationUnitsMerge::take() {
  return {.changed = std::exchange(changed_, {}), .departed = scope_.take().left};
}

}  // namespace drover::watch
