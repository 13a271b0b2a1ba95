#pragma once

// The user's calls on the model that the connection logged in to.

#include "wire/model_status.hpp"
#include "wire/secrets.hpp"
#include "wire/session_facades.hpp"

namespace drover::wire::client {

constexpr std::size_t charm_chunk_size = 768 * 1024;
constexpr int most_added_at_once = 100'000;

/// A charm's archive or a resource goes up in order, a chunk a call, on one connection.
struct Chunk {
  std::string data;  ///< In base64.
  bool last = false;
  // A resource's.
  std::string application;
  std::string resource;

  OpenedVaults vaults;  ///< With a role's last chunk. They are sealed, and only its units get them.
};
DROVER_FIELDS(Chunk, data, last, application, resource, vaults)

struct Deploy {
  std::string application;
  std::string charm_id;
  JsonObject config;  ///< Values may be text, as typed on a command line.
  int units = 0;
  std::vector<std::string> machines;  ///< As in `AddUnits`.
  Constraints constraints;
  StorageRequests storage;
  bool is_trusted = false;
};
DROVER_FIELDS(Deploy, application, charm_id, config, units, machines, constraints, storage,
              is_trusted)

struct AddUnits {
  std::string application;
  int count = 1;

  /// For the first units: a machine's number, "new", a unit to stand beside, "web#1" for the second
  /// living unit of web, or "@db" for the machine of that label, which is made if it is missing.
  std::vector<std::string> machines;
  bool up_to = false;  ///< `count` is then the total of living units to reach.

  /// Detached storage for the one unit, which decides its machine.
  std::vector<std::string> storage;

  /// For the machines that are made, by placement. The application's fill in what they leave open.
  std::map<std::string, Constraints> constraints;
};
DROVER_FIELDS(AddUnits, application, count, machines, up_to, storage, constraints)

struct AddMachines {
  int count = 1;
  Constraints constraints;
  std::string placement;  ///< A host or a group of a pool. Empty for any.
};
DROVER_FIELDS(AddMachines, count, constraints, placement)

/// Changes only what is given, all in one transaction.
struct UpdateApplication {
  std::string application;
  JsonObject config;  ///< Null resets an option to its default.
  std::optional<bool> exposed;
  std::vector<std::string> exposed_to;  ///< Networks, with `exposed`. None means everywhere.
  std::optional<int> min_units;
  std::optional<bool> is_protected;
  std::optional<bool> is_trusted;
  std::optional<Constraints> constraints;
  std::optional<StorageRequests> storage;  ///< For later units.

  /// A refresh, even to the charm that it has.
  std::optional<std::string> charm_id;

  /// How many units take a change of charm or config at a time. 0 is all.
  std::optional<int> batch;
  std::optional<int> batch_once;  ///< The same, for this change alone.
};
DROVER_FIELDS(UpdateApplication, application, config, exposed, exposed_to, min_units, is_protected,
              is_trusted, constraints, storage, charm_id, batch, batch_once)

/// Undoes an application's last change of charm or config.
struct Rollback {
  std::string application;
  bool of_charm = false;  ///< It is refused if that change was of the other kind.
  std::optional<int> batch_once;
};
DROVER_FIELDS(Rollback, application, of_charm, batch_once)

struct ChangeSshKeys {
  std::string added;                 ///< A line each.
  std::vector<std::string> removed;  ///< Each is a key, its fingerprint or its comment.
};
DROVER_FIELDS(ChangeSshKeys, added, removed)

struct Pause {
  std::string entity;  ///< An application or a unit. Empty for the model.
  bool is_paused = true;
};
DROVER_FIELDS(Pause, entity, is_paused)

/// An application's option, or a key of the model's config.
struct Setting {
  std::string type;
  std::string description;
  Json default_value;  ///< Null if there is none.
  Json value;          ///< The default unless `is_set`.
  bool is_set = false;
};
DROVER_FIELDS(Setting, type, description, default_value, value, is_set)

using Settings = std::map<std::string, Setting>;

/// Each is "application" or "application:endpoint".
struct Relate {
  std::string first;
  std::string second;
  bool force = false;  ///< For removal.
};
DROVER_FIELDS(Relate, first, second, force)

struct Remove {
  std::string name;
  bool force = false;  ///< Does not wait for hooks or agents.
  bool destroys_storage = false;
};
DROVER_FIELDS(Remove, name, force, destroys_storage)

struct Resolve {
  std::string unit;  ///< Empty for every unit in error.
  bool retry = true;
};
DROVER_FIELDS(Resolve, unit, retry)

struct Exec {
  std::string target;  ///< A unit or a machine.
  ExecCommand command;
};
DROVER_FIELDS(Exec, target, command)

struct Action {
  std::string description;
  JsonObject schema;  ///< Of its parameters.
};
DROVER_FIELDS(Action, description, schema)

/// What a unit sees in one of its relations.
struct RelationContents {
  int id = 0;
  std::string endpoint;
  std::string remote_endpoint;
  Bag remote_application;
  std::optional<Bag> own;  ///< None while it is out of scope.
  std::map<std::string, Bag> units;
};
DROVER_FIELDS(RelationContents, id, endpoint, remote_endpoint, remote_application, own, units)

struct ChangeStorage {
  std::string unit;     ///< Empty to detach.
  std::string storage;  ///< An id; or, with a request, the name of a store to add to.
  std::optional<StorageRequest> request;
};
DROVER_FIELDS(ChangeStorage, unit, storage, request)

struct ReadSecret {
  std::string id;
  int revision = 0;  ///< 0 for the newest.
};
DROVER_FIELDS(ReadSecret, id, revision)

struct ReadHistory {
  std::size_t last = 0;              ///< Only this many of the newest; 0 for all.
  std::vector<std::string> include;  ///< Units or applications. None means all.
};
DROVER_FIELDS(ReadHistory, last, include)

/// Something that keeps the model from being settled.
struct Obstacle {
  std::string entity;  ///< "web/0", "machine 3", "provisioner".
  std::string reason;  ///< Reads on from the entity: "is running its install hook".
  std::string output;  ///< The end of the hook's output, if there is a hook.
  std::string hint;
  int depth = 0;  ///< In the answer to `Why`, it explains the last one of a lesser depth.
};
DROVER_FIELDS(Obstacle, entity, reason, output, hint, depth)

enum class Verdict { settled, failed, timed_out };
BOOST_DESCRIBE_ENUM(Verdict, settled, failed, timed_out)

struct WaitResult {
  Verdict verdict = Verdict::settled;
  std::vector<Obstacle> obstacles;
};
DROVER_FIELDS(WaitResult, verdict, obstacles)

/// One line of live progress.
struct Progress {
  Timestamp time = 0;
  std::string entity;  ///< "web/0", "machine 3", "web", "relation web:db redis:db".
  std::string text;    ///< "running install hook", "active: serving", "removed".
};
DROVER_FIELDS(Progress, time, entity, text)

/// An event of a stream: what was sent since the last one.
template <typename Item>
struct Batch {
  std::vector<Item> items;
  std::uint64_t dropped = 0;  ///< Lost because this reader was too slow.

  BOOST_DESCRIBE_CLASS(Batch, (), (items, dropped), (), ())
};

struct ReadLog {
  std::size_t last = 0;              ///< Only this many of the newest matches; 0 for all.
  LogLevel level = LogLevel::trace;  ///< And above.
  std::vector<std::string> include;  ///< Units, applications or machines. None means all.
  std::vector<std::string> exclude;
  bool follow = false;
};
DROVER_FIELDS(ReadLog, last, level, include, exclude, follow)

struct LogPage {
  std::vector<LogRecord> records;
  std::optional<std::uint64_t> watcher;  ///< With `follow`: gives `Batch<LogRecord>` from here on.
};
DROVER_FIELDS(LogPage, records, watcher)

using Names = std::vector<std::string>;

inline constexpr Method<Nothing, ModelStatus> status{"Client", "Status"};

/// Any watcher. The kind "progress" is the stream of `Batch<Progress>`.
inline constexpr Method<WatchRequest, WatchEvent> watch{"Client", "Watch"};

/// Takes a timeout in milliseconds, or none.
inline constexpr Method<std::optional<std::int64_t>, WaitResult> wait{"Client", "Wait"};
inline constexpr Method<ReadLog, LogPage> read_log{"Client", "ReadLog"};

inline constexpr Method<Nothing, Settings> model_config{"Client", "ModelConfig"};

/// Null resets a key.
inline constexpr Method<JsonObject, Nothing> set_model_config{"Client", "SetModelConfig"};
inline constexpr Method<ChangeSshKeys, Nothing> change_ssh_keys{"Client", "ChangeSshKeys"};
inline constexpr Method<Nothing, Nothing> accept_rewind{"Client", "AcceptRewind"};

inline constexpr Method<std::string, bool> has_charm{"Client", "HasCharm"};
inline constexpr Method<Chunk, Nothing> upload{"Client", "Upload"};

inline constexpr Method<Deploy, Names> deploy{"Client", "Deploy"};
inline constexpr Method<AddUnits, Names> add_units{"Client", "AddUnits"};
inline constexpr Method<AddMachines, Names> add_machines{"Client", "AddMachines"};
inline constexpr Method<std::string, Settings> config{"Client", "Config"};
inline constexpr Method<UpdateApplication, Nothing> update{"Client", "UpdateApplication"};
inline constexpr Method<Relate, RelationStatus> add_relation{"Client", "AddRelation"};

inline constexpr Method<Relate, Nothing> remove_relation{"Client", "RemoveRelation"};
inline constexpr Method<Remove, Nothing> remove_unit{"Client", "RemoveUnit"};
inline constexpr Method<Remove, Nothing> remove_application{"Client", "RemoveApplication"};
inline constexpr Method<Remove, Nothing> remove_machine{"Client", "RemoveMachine"};

/// Begins to remove every application and machine. It takes no name.
inline constexpr Method<Remove, Nothing> remove_all{"Client", "RemoveAll"};

/// Gives the units that were in error.
inline constexpr Method<Resolve, Names> resolve{"Client", "Resolve"};
inline constexpr Method<Exec, ExecResult> exec{"Client", "Exec"};
inline constexpr Method<std::string, std::map<std::string, Action>> actions{"Client", "Actions"};

inline constexpr Method<Rollback, Nothing> rollback{"Client", "Rollback"};
inline constexpr Method<Pause, Nothing> pause{"Client", "Pause"};
inline constexpr Method<Constraints, Nothing> constrain_model{"Client", "ConstrainModel"};

/// Fails if the provider has no machines that meet them.
inline constexpr Method<Constraints, Nothing> check_constraints{"Client", "CheckConstraints"};

/// Gives the new machine, or "" if all units of the old one are leaving anyway.
inline constexpr Method<Remove, std::string> replace_machine{"Client", "ReplaceMachine"};

inline constexpr Method<ChangeStorage, Nothing> change_storage{"Client", "ChangeStorage"};
inline constexpr Method<Remove, Nothing> remove_storage{"Client", "RemoveStorage"};

/// Gives the id, which a new secret gets from the controller.
inline constexpr Method<SecretChange, std::string> change_secret{"Client", "ChangeSecret"};
inline constexpr Method<Nothing, std::vector<SecretInfo>> secrets{"Client", "Secrets"};
inline constexpr Method<ReadSecret, Bag> read_secret{"Client", "ReadSecret"};

/// When each was made.
inline constexpr Method<std::string, std::map<int, Timestamp>> secret_revisions{"Client",
                                                                                "SecretRevisions"};

inline constexpr Method<std::string, std::vector<RelationContents>> relations_of{"Client",
                                                                                 "RelationsOf"};
inline constexpr Method<std::string, std::vector<Obstacle>> why{"Client", "Why"};
inline constexpr Method<ReadHistory, std::vector<HookRun>> history{"Client", "History"};

}  // namespace drover::wire::client
