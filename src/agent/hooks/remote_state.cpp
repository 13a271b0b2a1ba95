#include "agent/hooks/remote_state.hpp"

#include "base/digest.hpp"

namespace drover::agent {

bool RemoteState::retries_hooks() const {
  const Json* setting = model_config.if_contains("automatically-retry-hooks");
  return setting == nullptr || *setting != false;
}

bool RemoteState::is_live(const wire::uniter::RelationView& relation) const {
  return view.life == wire::Life::alive && relation.life == wire::Life::alive &&
         relation.in_scope && !relation.endpoint.implicit;
}

void RemoteState::hash_config() {
  const auto sorted = from_json<std::map<std::string, Json>>(config);
  config_hash = sha256(dump_json(JsonArray{to_json(sorted), Json(view.addresses.private_address),
                                           Json(view.addresses.public_address)}));
}

void RemoteState::take_members(int relation, const wire::RelationUnitsChange& change,
                               bool is_first) {
  const auto [entry, is_new] = members.try_emplace(relation);
  Versions& now = entry->second.now;
  if (is_first) now.clear();
  for (const std::string& unit : change.departed) now.erase(unit);
  for (const auto& [unit, version] : change.changed) now[unit] = version;
  if (is_new) entry->second.at_start = now;
}

}  // namespace drover::agent
