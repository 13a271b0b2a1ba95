#pragma once

// How changes fold into one pending event while the reader is busy. A merge is told the present
// state as if it were changes, then each real change. It is `ready` from the start, so the first
// event comes even when it is empty; only settings wait until they exist.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "wire/entities.hpp"
#include "wire/session_facades.hpp"

namespace drover::watch {

using Ids = std::set<std::string, NaturalOrder>;

/// That something changed.
class NotifyMerge {
 public:
  using Event = Nothing;

  void observe() { pending_ = true; }
  bool ready() const { return pending_; }
  Event take();

 private:
  bool pending_ = true;
};

/// Which things need another look.
class IdsMerge {
 public:
  using Event = Ids;

  void observe(const std::string& id) { pending_.insert(id); }
  bool ready() const { return first_ || !pending_.empty(); }
  Event take();

 private:
  bool first_ = true;
  Ids pending_;
};

/// Ids that came, went or changed life. One that came and went unseen is left out.
class LifeMerge {
 public:
  using Event = Ids;

  /// Whether an id that was delivered as dead comes once more, when it is removed.
  enum class AfterDeath { silence, report_removal };

  explicit LifeMerge(AfterDeath after_death) : after_death_(after_death) {}

  /// No life means that the thing does not exist.
  void observe(const std::string& id, std::optional<wire::Life> before,
               std::optional<wire::Life> after);
  bool ready() const { return first_ || !pending_.empty(); }
  Event take();

 private:
  AfterDeath after_death_;
  bool first_ = true;
  std::map<std::string, bool> pending_;  ///< With whether the reader is owed news of its removal.
};

/// The whole settings, whenever they differ from those last delivered.
class SettingsMerge {
 public:
  using Event = JsonObject;

  /// None, for settings that are gone or not valid, leaves the last as they were.
  void observe(std::optional<JsonObject> settings);
  bool ready() const { return pending_.has_value(); }
  Event take();

 private:
  std::optional<JsonObject> pending_;
  std::string delivered_;  ///< Only its digest, since every unit has such a watcher.
};

struct ScopeChange {
  std::set<std::string> entered;
  std::set<std::string> left;

  bool operator==(const ScopeChange&) const = default;
};
DROVER_FIELDS(ScopeChange, entered, left)

/// Units that entered and left a relation's scope. Entering and leaving cancel out.
class ScopeMerge {
 public:
  using Event = ScopeChange;

  void observe(const std::string& unit, bool was_in, bool is_in);
  bool ready() const { return first_ || pending_ != ScopeChange{}; }
  Event take();

 private:
  bool first_ = true;
  ScopeChange pending_;
};

/// The scope, with the versions of its units' settings.
class RelationUnitsMerge {
 public:
  using Event = wire::RelationUnitsChange;

  /// No version means that the unit is not in scope.
  void observe(const std::string& unit, std::optional<std::int64_t> before,
               std::optional<std::int64_t> after);
  bool ready() const { return scope_.ready() || !changed_.empty(); }
  Event take();

 private:
  ScopeMerge scope_;
  std::map<std::string, std::int64_t> changed_;
};

}  // namespace drover::watch
