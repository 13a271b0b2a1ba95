#pragma once

// A machine agent's calls. Each may be sent twice with no harm, since an agent that loses its
// connection cannot know whether the first arrived.

#include <optional>
#include <set>
#include <vector>

#include "wire/entities.hpp"
#include "wire/ports.hpp"
#include "wire/secrets.hpp"
#include "wire/session_facades.hpp"

namespace drover::wire {

/// The watcher that hands over each `ExecCommand`.
constexpr const char* commands_kind = "commands";

/// The source of the log records that an agent writes itself, as opposed to a hook's.
constexpr const char* agent_log_source = "agent";

/// The end of a hook's output, from the start of a line if one starts there.
std::string last_lines(const std::string& output, std::size_t most_bytes);

struct ExecReport {
  std::string target;
  ExecResult result;
};
DROVER_FIELDS(ExecReport, target, result)

using WatchMethod = Method<WatchRequest, WatchEvent>;

}  // namespace drover::wire

namespace drover::wire::machiner {

struct Start {
  std::string machine;
  std::string hostname;
  std::vector<std::string> addresses;
};
DROVER_FIELDS(Start, machine, hostname, addresses)

struct Log {
  std::string machine;
  std::vector<LogRecord> records;  ///< Of the machine and its units.
};
DROVER_FIELDS(Log, machine, records)

inline constexpr WatchMethod watch{"Machiner", "Watch"};
inline constexpr Method<Start, Nothing> start{"Machiner", "Start"};
inline constexpr Method<std::string, Life> life{"Machiner", "Life"};

/// False while the machine is alive or still has units.
inline constexpr Method<std::string, bool> ensure_dead{"Machiner", "EnsureDead"};
inline constexpr Method<Log, Nothing> log{"Machiner", "Log"};
inline constexpr Method<ExecReport, Nothing> finish_command{"Machiner", "FinishCommand"};

}  // namespace drover::wire::machiner

namespace drover::wire::deployer {

struct Assignment {
  Life life = Life::alive;
  std::int64_t serial = 0;  ///< Counts the units ever put on this machine, from 1.
};
DROVER_FIELDS(Assignment, life, serial)

struct Assignments {
  std::map<std::string, Assignment> units;

  /// A unit on disk with a higher serial was not removed: the store has never heard of it.
  std::int64_t last_serial = 0;
};
DROVER_FIELDS(Assignments, units, last_serial)

inline constexpr WatchMethod watch{"Deployer", "Watch"};
inline constexpr Method<std::string, Assignments> units{"Deployer", "Units"};

/// Removes a dead unit.
inline constexpr Method<std::string, Nothing> remove{"Deployer", "Remove"};

/// The machine's storage that is to be destroyed, and that no unit holds any more.
inline constexpr Method<std::string, std::set<std::string>> doomed_storage{"Deployer",
                                                                           "DoomedStorage"};
inline constexpr Method<std::string, Nothing> remove_storage{"Deployer", "RemoveStorage"};

}  // namespace drover::wire::deployer

namespace drover::wire::uniter {

/// A port range that a unit opened, for one of its endpoints or, if none is named, for all.
struct Opening {
  PortRange range;
  std::string endpoint;

  auto operator<=>(const Opening&) const = default;
};
DROVER_FIELDS(Opening, range, endpoint)

using Openings = std::set<Opening>;

struct RelationView {
  Life life = Life::alive;
  Endpoint endpoint;
  std::string remote_application;
  bool in_scope = false;

  /// Entering would make a subordinate while an earlier one is still on its way out.
  bool must_wait = false;
  std::int64_t application_version = 0;  ///< Of the remote application's settings; 0 for none.
};
DROVER_FIELDS(RelationView, life, endpoint, remote_application, in_scope, must_wait,
              application_version)

struct LeadershipView {
  bool is_leader = false;
  bool must_resign = false;  ///< It is dying, and another unit can take over.
  std::int64_t term = 0;     ///< 0 if there has never been a leader.
  std::int64_t version = 0;  ///< Grows with the term, and with the leader's settings.
};
DROVER_FIELDS(LeadershipView, is_leader, must_resign, term, version)

struct StorageView {
  std::string location;  ///< Where the charm wants it. May be empty.
  std::int64_t size_mb = 0;
  bool is_detaching = false;
};
DROVER_FIELDS(StorageView, location, size_mb, is_detaching)

enum class SecretEventKind { changed, rotate, expired, remove };
BOOST_DESCRIBE_ENUM(SecretEventKind, changed, rotate, expired, remove)

/// Something about a secret that the charm is to be told once.
struct SecretEvent {
  SecretEventKind kind = SecretEventKind::changed;
  std::string id;
  std::string label;
  int revision = 0;
  Timestamp due = 0;

  /// The same for as long as it is the same event.
  std::string key() const { return fmt::format("{} {} {} {}", name_of(kind), id, revision, due); }
  bool operator==(const SecretEvent&) const = default;
};
DROVER_FIELDS(SecretEvent, kind, id, label, revision, due)

/// What a uniter needs to know of its unit, but for what its watchers' events hold.
struct UnitView {
  Life life = Life::alive;
  std::string principal;
  bool has_subordinates = false;
  Addresses addresses;
  Openings openings;
  Status workload;
  std::optional<HookFailure> failure;
  Resolution resolution = Resolution::none;
  std::set<std::string> options;    ///< The names of all its config options.
  std::set<std::string> endpoints;  ///< With the extra bindings.
  std::map<int, RelationView> relations;

  /// A relation that the unit knows, with this number or a higher, is one that the store forgot.
  int next_relation = 0;
  // These are the unit's own: during a rollout, they differ between units.
  std::string charm_id;
  int generation = 0;  ///< Differs after each refresh, even to the same charm.
  JsonObject config;   ///< With the defaults.

  bool is_paused = false;
  bool is_trusted = false;
  LeadershipView leadership;
  std::map<std::string, StorageView> storage;  ///< By id: "data/0".
  std::map<std::string, int> storage_room;     ///< How many more it may add, by the store's name.
  std::vector<SecretEvent> secret_events;
};
DROVER_FIELDS(UnitView, life, principal, has_subordinates, addresses, openings, workload, failure,
              resolution, options, endpoints, relations, next_relation, charm_id, generation,
              config, is_paused, is_trusted, leadership, storage, storage_room, secret_events)

struct ReadPiece {
  std::string unit;
  std::string name;  ///< A charm's id, or a resource's name.
  int chunk = 0;
};
DROVER_FIELDS(ReadPiece, unit, name, chunk)

struct Piece {
  std::string digest;     ///< Of the whole.
  std::string file_name;  ///< A resource's.
  std::string data;       ///< In base64.
  bool last = false;
};
DROVER_FIELDS(Piece, digest, file_name, data, last)

struct InRelation {
  std::string unit;
  int relation = 0;
};
DROVER_FIELDS(InRelation, unit, relation)

struct ReadBag {
  std::string unit;
  int relation = 0;
  std::string member;  ///< The unit or application whose settings to read.
};
DROVER_FIELDS(ReadBag, unit, relation, member)

/// All that one hook wrote.
struct Commit {
  std::string unit;
  std::string id;
  std::map<int, Bag> bags;  ///< Whole, by relation.
  std::optional<Openings> openings;
  std::optional<Bag> state;
  std::map<std::string, int> new_storage;  ///< Counts, by the store's name.
  std::map<std::string, SecretChange> secrets;
  std::string rotated_secret;  ///< The one whose `secret-rotate` hook this was.

  /// What only a leader may write is left out unless this is still the term.
  std::int64_t term = 0;
  std::map<int, Bag> application_bags;

  bool empty() const { return *this == Commit{.unit = unit, .id = id, .term = term}; }
  bool operator==(const Commit&) const = default;
};
DROVER_FIELDS(Commit, unit, id, bags, openings, state, new_storage, secrets, rotated_secret, term,
              application_bags)

/// Throws `limit` for a commit that would not fit one transaction. The hook tools and the
/// controller both call it, so that what the first accepts the second does too.
void check_size(const Commit& writes);

struct SetStatus {
  std::string unit;
  std::string current;
  std::string message;
  bool of_application = false;
};
DROVER_FIELDS(SetStatus, unit, current, message, of_application)

constexpr std::size_t longest_status_message = 4096;

struct SetFailure {
  std::string unit;
  std::optional<HookFailure> failure;  ///< None also clears the user's resolution.
};
DROVER_FIELDS(SetFailure, unit, failure)

/// Holds until the uniter next acknowledges its watchers.
struct SetActivity {
  std::string unit;
  std::string activity;  ///< "running install hook"
  // For a hook, so that the controller can tell what caused it.
  std::string hook_kind;  ///< "relation_changed"
  int relation = 0;
  std::string subject;  ///< The remote unit or application, the storage, or the secret.
};
DROVER_FIELDS(SetActivity, unit, activity, hook_kind, relation, subject)

/// The activity of a unit that has hooks to run and may not.
constexpr const char* held_activity = "paused, with hooks waiting";

/// A unit, and a text that the method gives its meaning.
struct About {
  std::string unit;
  std::string text;
};
DROVER_FIELDS(About, unit, text)

struct SetLeaderSettings {
  std::string unit;
  Bag changes;  ///< An empty value deletes.
};
DROVER_FIELDS(SetLeaderSettings, unit, changes)

struct ApplicationStatuses {
  Status application;
  std::map<std::string, Status> units;
};
DROVER_FIELDS(ApplicationStatuses, application, units)

struct GoalState {
  std::map<std::string, Status> units;
  std::map<std::string, std::map<std::string, Status>> relations;  ///< By endpoint.
};
DROVER_FIELDS(GoalState, units, relations)

struct ReadSecret {
  std::string unit;
  std::string id;     ///< If empty, the label finds it.
  std::string label;  ///< With an id, it is recorded as the unit's own name for the secret.
  bool peek = false;
  bool refresh = false;
};
DROVER_FIELDS(ReadSecret, unit, id, label, peek, refresh)

inline constexpr WatchMethod watch{"Uniter", "Watch"};
inline constexpr Method<std::string, UnitView> view{"Uniter", "View"};
inline constexpr Method<ReadPiece, Piece> read_charm{"Uniter", "ReadCharm"};
inline constexpr Method<ReadPiece, Piece> read_resource{"Uniter", "ReadResource"};
inline constexpr Method<std::string, Bag> read_state{"Uniter", "ReadState"};
inline constexpr Method<std::string, GoalState> goal_state{"Uniter", "GoalState"};
inline constexpr Method<ReadBag, Bag> read_bag{"Uniter", "ReadBag"};

/// Does nothing if the unit cannot enter now; its next view shows why.
inline constexpr Method<InRelation, Nothing> enter_scope{"Uniter", "EnterScope"};
inline constexpr Method<InRelation, Nothing> leave_scope{"Uniter", "LeaveScope"};
inline constexpr Method<Commit, Nothing> commit{"Uniter", "Commit"};
inline constexpr Method<SetStatus, Nothing> set_status{"Uniter", "SetStatus"};
inline constexpr Method<SetFailure, Nothing> set_failure{"Uniter", "SetFailure"};
inline constexpr Method<SetActivity, Nothing> set_activity{"Uniter", "SetActivity"};

/// Does nothing while the unit is alive, in a relation, or has subordinates.
inline constexpr Method<std::string, Nothing> ensure_dead{"Uniter", "EnsureDead"};
inline constexpr Method<ExecReport, Nothing> finish_command{"Uniter", "FinishCommand"};
inline constexpr Method<HookRun, Nothing> finish_hook{"Uniter", "FinishHook"};

/// Takes shell text, for `juju-exec`. Unlike the others, it runs again if it is sent again.
inline constexpr Method<About, ExecResult> exec{"Uniter", "Exec"};
inline constexpr Method<About, Nothing> set_version{"Uniter", "SetVersion"};

/// Takes the id of storage whose `storage-detaching` has run.
inline constexpr Method<About, Nothing> release_storage{"Uniter", "ReleaseStorage"};

/// Gives the term, or 0 if the unit is not the leader. A term holds for `lease_time`.
inline constexpr Method<std::string, std::int64_t> leading_term{"Uniter", "LeadingTerm"};
constexpr Duration lease_time = 30s;

inline constexpr Method<std::string, Nothing> resign{"Uniter", "Resign"};
inline constexpr Method<std::string, Bag> leader_settings{"Uniter", "LeaderSettings"};
inline constexpr Method<SetLeaderSettings, Nothing> set_leader_settings{"Uniter",
                                                                        "SetLeaderSettings"};
inline constexpr Method<std::string, ApplicationStatuses> statuses{"Uniter", "Statuses"};

/// Values are in base64.
inline constexpr Method<ReadSecret, Bag> read_secret{"Uniter", "ReadSecret"};

/// The unit's own, and its application's.
inline constexpr Method<std::string, std::vector<SecretInfo>> owned_secrets{"Uniter",
                                                                            "OwnedSecrets"};

}  // namespace drover::wire::uniter
