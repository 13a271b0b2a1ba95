#pragma once

// What a model stores. Each record is JSON under "model/UUID/TABLE/KEY". Released stores must go
// on opening, so fields are only ever added, with a default that suits old records.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "charm/metadata.hpp"
#include "wire/agent_facades.hpp"
#include "wire/constraints.hpp"

namespace drover::model {

using wire::Life;

/// Whether the provisioner has found instances that are newer than the store.
enum class Rewind { none, found, accepted };
BOOST_DESCRIBE_ENUM(Rewind, none, found, accepted)

/// The key of the records that a model has one of.
constexpr const char* only = "only";

struct Info {
  static constexpr const char* table = "info";
  std::string key() const { return only; }
  bool operator==(const Info&) const = default;

  std::string name;
  std::string uuid;
  std::string provider;
  Life life = Life::alive;
  Rewind rewind = Rewind::none;
  wire::Constraints constraints;
  bool is_paused = false;
  bool healing_is_halted = false;  ///< Too many machines ended at once.
};
DROVER_FIELDS(Info, name, uuid, provider, life, rewind, constraints, is_paused, healing_is_halted)

struct ModelConfig {
  static constexpr const char* table = "model-config";
  std::string key() const { return only; }
  bool operator==(const ModelConfig&) const = default;

  JsonObject values;
  JsonObject last_good;  ///< Serves if `values` is ever found invalid, also after a restart.
};
DROVER_FIELDS(ModelConfig, values, last_good)

/// Gives out numbers that are never used again.
struct Sequence {
  static constexpr const char* table = "sequence";
  std::string key() const { return name; }
  bool operator==(const Sequence&) const = default;

  std::string name;
  int next = 0;
};
DROVER_FIELDS(Sequence, name, next)

/// What the provider has confirmed of a machine's instance.
enum class Fate {
  running,
  ended,
  given_up,  ///< It has ended, and healing has done what it may.
};
BOOST_DESCRIBE_ENUM(Fate, running, ended, given_up)

struct Machine {
  static constexpr const char* table = "machine";
  std::string key() const { return id; }
  bool operator==(const Machine&) const = default;

  std::string id;
  std::string nonce;
  Life life = Life::alive;
  Timestamp since = 0;
  std::string instance;
  wire::Addresses addresses;
  std::string secret_hash;
  bool started = false;  ///< Its agent has reported in, at some time.
  std::string hostname;
  std::string error;  ///< Why the provider could not start or stop it.
  int failures = 0;
  std::int64_t last_serial = 0;
  std::string label;  ///< Its id in the bundle that made it.
  Fate fate = Fate::running;
  std::string successor;  ///< The machine for its units' replacements.
  wire::Constraints constraints;
  std::string placement;  ///< A host or a group of a pool. Empty for any.
};
DROVER_FIELDS(Machine, id, nonce, life, since, instance, addresses, secret_hash, started, hostname,
              error, failures, last_serial, label, fate, successor, constraints, placement)

/// The archive itself is in the store as chunks, which are never held in memory.
struct Charm {
  static constexpr const char* table = "charm";
  std::string key() const { return id; }
  bool operator==(const Charm& other) const { return id == other.id && blob == other.blob; }

  std::string id;
  charm::Metadata metadata;
  std::string blob;
  int chunks = 0;
  std::string vaults;  ///< A role's `OpenedVaults`, sealed as a secret is. Empty for none.
};
DROVER_FIELDS(Charm, id, metadata, blob, chunks, vaults)

struct Application {
  static constexpr const char* table = "application";
  std::string key() const { return name; }
  bool operator==(const Application&) const = default;

  std::string name;
  Life life = Life::alive;
  std::string charm;
  bool subordinate = false;
  bool exposed = false;
  std::set<std::string> exposed_to;  ///< Networks. None means everywhere.
  int min_units = 0;
  bool is_protected = false;
  bool is_paused = false;
  bool is_trusted = false;
  wire::Constraints constraints;
  wire::StorageRequests storage;

  int batch = 0;
  int release = 0;             ///< The newest, which `charm` and the `Config` describe.
  int floor = 0;               ///< The release that every unit has reached.
  std::optional<int> earlier;  ///< Where a rollback leads.
};
DROVER_FIELDS(Application, name, life, charm, subordinate, exposed, exposed_to, min_units,
              is_protected, is_paused, is_trusted, constraints, storage, batch, release, floor,
              earlier)

/// The options that were set on an application.
struct Config {
  static constexpr const char* table = "config";
  std::string key() const { return application; }
  bool operator==(const Config&) const = default;

  std::string application;
  JsonObject values;
};
DROVER_FIELDS(Config, application, values)

struct Unit {
  static constexpr const char* table = "unit";
  std::string key() const { return name; }
  bool operator==(const Unit&) const = default;

  std::string name;
  std::string application;
  Life life = Life::alive;
  std::string machine;
  std::int64_t serial = 0;
  std::string principal;
  wire::uniter::Openings openings;
  wire::Resolution resolution = wire::Resolution::none;
  int release = 0;  ///< The last that a rollout gave it. Its application's floor may be higher.
  bool is_paused = false;
};
DROVER_FIELDS(Unit, name, application, life, machine, serial, principal, openings, resolution,
              release, is_paused)

/// What a unit says of itself. It stands apart so that saying it wakes none of the unit's watchers.
struct Report {
  static constexpr const char* table = "report";
  std::string key() const { return unit; }
  bool operator==(const Report&) const = default;

  std::string unit;
  wire::Status workload;
  std::optional<wire::HookFailure> failure;
  Timestamp failed_since = 0;
  std::string last_commit;
  bool has_turn = false;  ///< It is one of the few units of a role that may run handlers now.
};
DROVER_FIELDS(Report, unit, workload, failure, failed_since, last_commit, has_turn)

/// What a charm keeps with `state-set`.
struct UnitState {
  static constexpr const char* table = "unit-state";
  std::string key() const { return unit; }
  bool operator==(const UnitState&) const = default;

  std::string unit;
  wire::Bag values;
};
DROVER_FIELDS(UnitState, unit, values)

/// A folder on a machine. While it is alive, it keeps that machine.
struct Storage {
  static constexpr const char* table = "storage";
  std::string key() const { return id; }
  bool operator==(const Storage&) const = default;

  std::string id;           ///< "data/0"
  Life life = Life::alive;  ///< Dying, it is destroyed once no unit holds it.
  std::string machine;
  std::string unit;
  bool is_detaching = false;
  std::int64_t size_mb = 0;
};
DROVER_FIELDS(Storage, id, life, machine, unit, is_detaching, size_mb)

struct Relation {
  static constexpr const char* table = "relation";
  std::string key() const { return std::to_string(id); }
  bool operator==(const Relation&) const = default;

  int id = 0;
  Life life = Life::alive;
  wire::Scope scope = wire::Scope::global;
  std::vector<wire::Side> sides;  ///< The provider and the requirer, or one peer.

  bool is_peer() const { return sides.size() == 1; }
  bool involves(const std::string& application) const;
  const wire::Side& side_of(const std::string& application) const;
  const wire::Side& side_facing(const std::string& application) const;

  /// "web:db redis:db"
  std::string label() const;
};
DROVER_FIELDS(Relation, id, life, scope, sides)

/// A unit's place and settings in a relation. It stays, out of scope, after the unit has left,
/// since the others may go on reading its settings.
struct Member {
  static constexpr const char* table = "member";
  static std::string key_of(int relation, const std::string& unit);
  std::string key() const { return key_of(relation, unit); }
  bool operator==(const Member&) const = default;

  int relation = 0;
  std::string unit;
  std::string container;  ///< The principal unit, in a container-scoped relation.
  bool in_scope = true;
  std::int64_t version = 1;
  wire::Bag settings;
};
DROVER_FIELDS(Member, relation, unit, container, in_scope, version, settings)

enum class CleanupKind {
  everything,    ///< Every application and machine.
  application,   ///< A dying application's relations and units.
  unit,          ///< A unit removed by force.
  machine,       ///< A machine removed by force.
  relation,      ///< A relation removed by force.
  subordinates,  ///< A subordinate application's units that no relation holds any more.
  members,       ///< The settings left by a removed relation.
  charm,         ///< A charm that no application may use any more.
  blob,          ///< A removed charm's or resource's chunks.
  replacement,  ///< The units of a machine that has ended; with force, of one that a user replaces.
  belongings,   ///< The secrets and resources of a removed unit or application.
  secret,       ///< A removed secret's revisions and readers.
};
BOOST_DESCRIBE_ENUM(CleanupKind, everything, application, unit, machine, relation, subordinates,
                    members, charm, blob, replacement, belongings, secret)

/// Work too large for one transaction, which the cleaner does in steps.
struct Cleanup {
  static constexpr const char* table = "cleanup";
  std::string key() const { return name_of(kind) + "/" + target; }
  bool operator==(const Cleanup&) const = default;

  CleanupKind kind = CleanupKind::everything;
  std::string target;
  bool force = false;
  std::map<std::string, std::string> cursors;  ///< The last key dealt with, in each group walked.
  int chunks = 0;                              ///< Still to delete, of a blob.
  int steps = 0;  ///< Taken so far. Counting them changes the record, which wakes the cleaner.
  bool destroys_storage = false;
};
DROVER_FIELDS(Cleanup, kind, target, force, cursors, chunks, steps, destroys_storage)

}  // namespace drover::model
