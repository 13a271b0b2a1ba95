#include "controller/hosting/causes.hpp"

#include "wire/names.hpp"

namespace drover::controller {
namespace {

using model::Delta;
using model::path_of;

/// The paths under which a change may later explain another.
std::vector<std::string> paths_explained_by(const model::Change& change) {
  if (const auto* unit = std::get_if<Delta<model::Unit>>(&change)) {
    if (unit->before && unit->before->life == unit->after->life) return {};
    return {path_of(change), model::group::units_of(unit->after->application)};
  }
  if (const auto* release = std::get_if<Delta<model::Release>>(&change)) {
    return {path_of<model::Config>(release->after->application)};
  }
  if (std::holds_alternative<Delta<model::Report>>(change)) return {};
  return {path_of(change)};
}

}  // namespace

Cause Cause::leading_to(std::string event) const {
  constexpr std::size_t longest = 12;
  Cause longer{.chain = chain, .laps = laps};
  longer.chain.insert(longer.chain.begin(), std::move(event));
  if (longer.chain.size() > longest) {
    longer.chain.erase(longer.chain.end() - 2);
    longer.chain[longest - 2] = "more of the same";
  }
  return longer;
}

void Causes::note(const std::vector<model::Change>& changes, const Cause& cause) {
  if (changes.empty()) return;
  const auto shared = std::make_shared<const Cause>(Cause{cause.chain, ++changes_, cause.laps});
  for (const model::Change& change : changes) {
    if (std::visit([](const auto& delta) { return !delta.after; }, change)) {
      by_path_.erase(path_of(change));
    } else if (!cause.chain.empty()) {
      for (const std::string& path : paths_explained_by(change)) by_path_[path] = shared;
    }
  }
}

Cause Causes::latest_of(const std::vector<std::string>& paths) const {
  const Cause none;
  const Cause* latest = &none;
  for (const std::string& path : paths) {
    const auto found = by_path_.find(path);
    if (found != by_path_.end() && found->second->order > latest->order)
      latest = found->second.get();
  }
  return *latest;
}

Cause Causes::behind(const wire::uniter::SetActivity& hook) const {
  const std::string& kind = hook.hook_kind;
  if (kind == "update_status") return {{"the update-status timer"}};
  if (kind == "secret_rotate" || kind == "secret_expired") return {{"the secret's own time"}};

  const std::string application = wire::application_of(hook.unit);
  std::vector<std::string> paths{path_of<model::Unit>(hook.unit)};
  if (kind == "config_changed" || kind == "upgrade_charm") {
    paths.push_back(path_of<model::Config>(application));
  } else if (kind.starts_with("leader_")) {
    paths.push_back(path_of<model::Leadership>(application));
  } else if (kind.starts_with("storage_")) {
    paths.push_back(path_of<model::Storage>(hook.subject));
  } else if (kind.starts_with("secret_")) {
    paths.push_back(path_of<model::Secret>(hook.subject));
  } else if (kind.starts_with("relation_")) {
    const std::string member = model::Member::key_of(hook.relation, hook.subject);
    paths.insert(paths.end(),
                 {path_of<model::Relation>(std::to_string(hook.relation)),
                  path_of<model::Member>(member), path_of<model::ApplicationBag>(member)});
  }
  Cause cause = latest_of(paths);
  ++cause.laps[application];
  return cause;
}

}  // namespace drover::controller
