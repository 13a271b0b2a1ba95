#pragma once

// The user's calls on the model that the connection logged in to.

#include "wire/model_status.hpp"
#include "wire/session_facades.hpp"

namespace drover::wire::client {

constexpr std::size_t charm_chunk_size = 768 * 1024;
constexpr int most_added_at_once = 100'000;

/// A charm archive goes up in order, a chunk a call, on one connection.
struct CharmChunk {
  std::string data;  ///< In base64.
  bool last = false;
};
DROVER_FIELDS(CharmChunk, data, last)

struct Deploy {
  std::string application;
  std::string charm_id;
  JsonObject config;  ///< Values may be text, as typed on a command line.
  int units = 0;
  std::vector<std::string> machines;  ///< For the first units; "new", or none, is a new machine.
};
DROVER_FIELDS(Deploy, application, charm_id, config, units, machines)

struct AddUnits {
  std::string application;
  int count = 1;
  std::vector<std::string> machines;  ///< As in `Deploy`.
  bool up_to = false;                 ///< `count` is then the total of living units to reach.
};
DROVER_FIELDS(AddUnits, application, count, machines, up_to)

/// Changes only what is given, all in one transaction.
struct UpdateApplication {
  std::string application;
  JsonObject config;  ///< Null resets an option to its default.
  std::optional<bool> exposed;
  std::optional<int> min_units;
  std::optional<bool> is_protected;
};
DROVER_FIELDS(UpdateApplication, application, config, exposed, min_units, is_protected)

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
};
DROVER_FIELDS(Remove, name, force)

struct Resolve {
  std::string unit;  ///< Empty for every unit in error.
  bool retry = true;
};
DROVER_FIELDS(Resolve, unit, retry)

struct Exec {
  std::string target;  ///< A unit or a machine.
  std::string command;
  std::int64_t timeout_ms = 0;  ///< 0 for none.
};
DROVER_FIELDS(Exec, target, command, timeout_ms)

/// Something that keeps the model from being settled.
struct Obstacle {
  std::string entity;  ///< "web/0", "machine 3", "provisioner".
  std::string reason;  ///< Reads on from the entity: "is running its install hook".
  std::string output;  ///< The end of the hook's output, if there is a hook.
  std::string hint;
};
DROVER_FIELDS(Obstacle, entity, reason, output, hint)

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
inline constexpr Method<Nothing, Nothing> accept_rewind{"Client", "AcceptRewind"};

inline constexpr Method<std::string, bool> has_charm{"Client", "HasCharm"};
inline constexpr Method<CharmChunk, Nothing> upload_charm{"Client", "UploadCharm"};

inline constexpr Method<Deploy, Names> deploy{"Client", "Deploy"};
inline constexpr Method<AddUnits, Names> add_units{"Client", "AddUnits"};
inline constexpr Method<int, Names> add_machines{"Client", "AddMachines"};
inline constexpr Method<std::string, Settings> config{"Client", "Config"};
inline constexpr Method<UpdateApplication, Nothing> update{"Client", "UpdateApplication"};
inline constexpr Method<Relate, RelationStatus> add_relation{"Client", "AddRelation"};

inline constexpr Method<Relate, Nothing> remove_relation{"Client", "RemoveRelation"};
inline constexpr Method<Remove, Nothing> remove_unit{"Client", "RemoveUnit"};
inline constexpr Method<Remove, Nothing> remove_application{"Client", "RemoveApplication"};
inline constexpr Method<Remove, Nothing> remove_machine{"Client", "RemoveMachine"};

/// Begins to remove every application and machine. Takes `force`.
inline constexpr Method<bool, Nothing> remove_all{"Client", "RemoveAll"};

/// Gives the units that were in error.
inline constexpr Method<Resolve, Names> resolve{"Client", "Resolve"};
inline constexpr Method<Exec, ExecResult> exec{"Client", "Exec"};

}  // namespace drover::wire::client
