#include "support/hook_order.hpp"

#include <algorithm>
#include <utility>

namespace drover::test {

std::string HookOrder::take(const SeenHook& hook) {
  if (owes_changed() && std::exchange(owed_, {}) != hook) return "changed follows joined at once";
  if (hook.kind.ends_with("-storage-attached") || hook.kind.ends_with("-storage-detaching")) {
    return stage_ == Stage::removed ? "remove is last" : "";
  }
  if ((stage_ == Stage::fresh) != (hook.kind == "install")) return "install is first, and once";
  if (stage_ == Stage::removed) return "remove is last";
  if (stage_ == Stage::stopped && hook.kind != "remove") return "only remove follows stop";
  return hook.relation.empty() ? take_own(hook.kind) : take_in_relation(hook);
}

std::string HookOrder::take_own(const std::string& kind) {
  if (kind == "install") {
    stage_ = Stage::installed;
  } else if (kind == "config-changed") {
    stage_ = std::max(stage_, Stage::configured);
  } else if (kind == "update-status" || kind.starts_with("secret-")) {
    if (!is_started()) return kind + " comes after start";
  } else if (kind == "upgrade-charm" || kind.starts_with("leader-")) {
    return "";
  } else if (kind == "start") {
    if (std::exchange(stage_, Stage::started) != Stage::configured) {
      return "start comes once, after config-changed";
    }
  } else {
    // The tests' peer endpoints are all called "peers".
    for (const auto& [relation, units] : members_) {
      if (!units.empty() || !relation.starts_with("peers:")) return "relations end before the unit";
    }
    if (is_started() != (kind == "stop")) return "stop comes exactly if start did";
    stage_ = kind == "stop" ? Stage::stopped : Stage::removed;
  }
  return "";
}

std::string HookOrder::take_in_relation(const SeenHook& hook) {
  if (hook.kind == "created") {
    members_.try_emplace(hook.relation);
    return ever_created_.insert(hook.relation).second ? "" : "created comes once";
  }
  if (!members_.contains(hook.relation)) return "a relation's hooks lie between created and broken";
  std::set<std::string>& units = members_.at(hook.relation);
  if (hook.kind == "joined") {
    if (!is_started()) return "joined comes after start";
    owed_ = {"changed", hook.relation, hook.remote_unit};
    return units.insert(hook.remote_unit).second ? "" : "joined comes once for a unit";
  }
  if (hook.kind == "changed" && hook.remote_unit.empty()) {
    return is_started() ? "" : "an application's changed comes after start";
  }
  if (hook.kind == "changed") return units.contains(hook.remote_unit) ? "" : "changed needs joined";
  if (hook.kind == "departed")
    return units.erase(hook.remote_unit) > 0 ? "" : "departed needs joined";
  if (hook.relation.starts_with("peers:")) return "a peer relation is never broken";
  return members_.extract(hook.relation).mapped().empty() ? "" : "broken follows every departed";
}

}  // namespace drover::test
