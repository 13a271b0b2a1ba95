#include "agent/hooks/remote_state.hpp"

#include "base/digest.hpp"
#include "wire/hook_settings.hpp"

namespace drover::agent {

bool RemoteState::retries_hooks() const {
  const Json* setting = model_config.if_contains(wire::retry_hooks_setting);
  return setting == nullptr || *setting != false;
}

Duration RemoteState::status_interval() const {
  const Json* setting = model_config.if_contains(wire::status_interval_setting);
  return setting == nullptr ? 5min : parse_duration(setting->as_string());
}

bool RemoteState::is_live(const wire::uniter::RelationView& relation) const {
  return view.life == wire::Life::alive && relation.life == wire::Life::alive &&
         relation.in_scope && !relation.endpoint.implicit;
}

void RemoteState::hash_config() {
  const auto sorted = from_json<std::map<std::string, Json>>(view.config);
  config_hash =
      sha256(dump_json(JsonArray{to_json(sorted), Json(view.addresses.private_address),
                                 Json(view.addresses.public_address), Json(view.is_trusted)}));
}

void RemoteState::take_members(int relation, const wire::RelationUnitsChange& change,
                               bool is_first) {
  const auto [entry, is_new] = members.try_emplace(relation);
  Versions& present = entry->second.now;
  if (is_first) present.clear();
  for (const std::string& unit : change.departed) present.erase(unit);
  for (const auto& [unit, version] : change.changed) present[unit] = version;
  if (is_new) entry->second.at_start = present;
}

}  // namespace drover::agent
