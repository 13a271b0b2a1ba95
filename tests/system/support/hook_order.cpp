#include "system/support/hook_order.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace drover::system {
namespace {

/// Follows a unit's hooks, and says of each whether it may come now.
class HookRules {
 public:
  bool allow(const std::string& hook, const std::string& remote) {
    constexpr std::string_view infix = "-relation-";
    const std::size_t at = hook.find(infix);
    if (has_run("remove") || has_run("install") == (hook == "install")) return false;
    if (at == hook.npos) return allow_unit_hook(hook);
    return !has_run("stop") &&
           allow_relation_hook(hook.substr(0, at), hook.substr(at + infix.size()), remote);
  }

  bool owes_a_hook() const { return !owed_.empty(); }

 private:
  bool has_run(const std::string& hook) const { return ran_.contains(hook); }

  bool allow_unit_hook(const std::string& hook) {
    const bool is_first = ran_.insert(hook).second;
    if (hook == "start") return is_first && has_run("config-changed");
    if (hook == "stop") return is_first && has_run("start") && members_.empty();
    if (hook == "remove") return has_run("stop") == has_run("start");
    return !has_run("stop");
  }

  bool allow_relation_hook(const std::string& endpoint, const std::string& kind,
                           const std::string& remote) {
    if (const auto owed = owed_.extract(endpoint)) {
      return kind == "changed" && remote == owed.mapped();
    }
    if (kind == "created") return members_.try_emplace(endpoint).second;
    if (!members_.contains(endpoint)) return false;
    if (kind == "broken") return members_.extract(endpoint).mapped().empty();
    if (kind == "changed") return members_[endpoint].contains(remote);
    if (kind == "departed") return members_[endpoint].erase(remote) == 1;
    owed_[endpoint] = remote;
    return has_run("start") && members_[endpoint].insert(remote).second;
  }

  std::set<std::string> ran_;
  std::map<std::string, std::set<std::string>> members_;  ///< By endpoint.
  std::map<std::string, std::string> owed_;               ///< The unit that has only joined.
};

}  // namespace

Words faults_in_order(const Words& journal) {
  HookRules rules;
  for (std::size_t i = 0; i < journal.size(); ++i) {
    const Words words = split(journal[i] + " ", ' ');
    if (rules.allow(words[0], words[1])) continue;
    return {fmt::format("hook {} is out of order in: {}", i + 1, join(journal, ", "))};
  }
  if (journal.empty() || rules.owes_a_hook()) return {"a hook is owed: " + join(journal, ", ")};
  return {};
}

}  // namespace drover::system
