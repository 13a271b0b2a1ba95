#pragma once

#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <unordered_map>
#include <variant>

#include "model/groups.hpp"
#include "model/records.hpp"

namespace drover::model {

/// Records never change in place, so one that is held stays as it was read.
template <typename Record>
using Ref = std::shared_ptr<const Record>;

/// One record's change. No `before` means that it came; no `after`, that it went.
template <typename Record>
struct Delta {
  Ref<Record> before;
  Ref<Record> after;

  const Record& latest() const { return after ? *after : *before; }
};

using Tables =
    std::tuple<Info, ModelConfig, Sequence, Machine, Charm, Application, Config, Unit, Report,
               Relation, Member, Cleanup, UnitState, Storage, Release, Rollout, Leadership,
               ApplicationReport, ApplicationBag, Resource, Secret, SecretRevision, SecretReader>;
using Change = boost::mp11::mp_rename<boost::mp11::mp_transform<Delta, Tables>, std::variant>;

using Keys = std::set<std::string, NaturalOrder>;

/// "TABLE/KEY": a record's place in the store, and the topic of its own changes.
template <typename Record>
std::string path_of(const std::string& key) {
  return fmt::format("{}/{}", Record::table, key);
}

std::string path_of(const Change& change);
Change inverse(const Change& change);

/// A whole model in memory, typed and indexed.
class State {
 public:
  /// Null if there is none.
  template <typename Record>
  Ref<Record> find(const std::string& key) const {
    const auto& table = std::get<Table<Record>>(tables_);
    const auto found = table.find(key);
    return found == table.end() ? nullptr : found->second;
  }

  /// Throws `not_found`, with the nearest name. The reference holds until the next await.
  template <typename Record>
  const Record& get(const std::string& key) const {
    if (const Ref<Record> record = find<Record>(key)) return *record;
    throw_not_found(Record::table, key);
  }

  const Info& info() const { return get<Info>(only); }
  const charm::Metadata& charm_of(const std::string& application) const;

  /// What the unit is to run, which during a rollout may be older than its application's.
  const Release& release_of(const Unit& unit) const;
  const charm::Metadata& charm_of(const Unit& unit) const;

  /// By its own flag, its application's or the model's.
  bool is_paused(const Unit& unit) const;
  bool is_leader(const std::string& unit) const;

  /// The number that a sequence will give next.
  int next_in(const std::string& sequence) const;

  /// The reference holds until the next change.
  const Keys& keys(const std::string& group) const;

  template <typename Record>
  std::vector<Ref<Record>> records(const std::string& group = group::all<Record>()) const {
    std::vector<Ref<Record>> found;
    for (const std::string& key : keys(group)) found.push_back(find<Record>(key));
    return found;
  }

  void apply(const Change& change);

 private:
  template <typename Record>
  using Table = std::unordered_map<std::string, Ref<Record>>;

  [[noreturn]] void throw_not_found(const char* table, const std::string& key) const;
  void reindex(const std::string& key, const group::Names& left, const group::Names& joined);

  boost::mp11::mp_transform<Table, Tables> tables_;
  std::unordered_map<std::string, Keys> groups_;
};

constexpr const char* machine_sequence = "machines";
constexpr const char* relation_sequence = "relations";

}  // namespace drover::model
