#pragma once

#include <map>
#include <set>
#include <string>

namespace drover::test {

/// A hook as a charm sees it.
struct SeenHook {
  std::string kind;      ///< "install", or "joined" for a relation's.
  std::string relation;  ///< "db:7"
  std::string remote_unit;
  bool operator==(const SeenHook&) const = default;
};

/// What charms are promised about the order of one unit's hooks, written apart from the resolver.
class HookOrder {
 public:
  /// Takes a hook that succeeded. Returns the promise that it breaks, or nothing.
  std::string take(const SeenHook& hook);

  bool is_started() const { return stage_ == Stage::started; }
  bool is_removed() const { return stage_ == Stage::removed; }
  bool owes_changed() const { return !owed_.kind.empty(); }

  /// The units that have joined, by relation.
  const std::map<std::string, std::set<std::string>>& members() const { return members_; }

 private:
  enum class Stage { fresh, installed, configured, started, stopped, removed };

  std::string take_own(const std::string& kind);
  std::string take_in_relation(const SeenHook& hook);

  Stage stage_ = Stage::fresh;
  std::map<std::string, std::set<std::string>> members_;
  std::set<std::string> ever_created_;
  SeenHook owed_;
};

}  // namespace drover::test
