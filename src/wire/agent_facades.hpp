#pragma once

// A machine agent's calls. Each may be sent twice with no harm, since an agent that loses its
// connection cannot know whether the first arrived.

#include <optional>
#include <set>
#include <vector>

#include "wire/entities.hpp"
#include "wire/ports.hpp"
#include "wire/session_facades.hpp"

namespace drover::wire {

constexpr const char* commands_kind = "commands";

/// What the watcher of that kind hands over, once each.
struct ExecCommand {
  std::string id;
  std::string command;
  std::int64_t timeout_ms = 0;  ///< 0 for none.
};
DROVER_FIELDS(ExecCommand, id, command, timeout_ms)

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
};
DROVER_FIELDS(RelationView, life, endpoint, remote_application, in_scope, must_wait)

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
};
DROVER_FIELDS(UnitView, life, principal, has_subordinates, addresses, openings, workload, failure,
              resolution, options, endpoints, relations, next_relation)

struct ReadCharm {
  std::string unit;
  int chunk = 0;
};
DROVER_FIELDS(ReadCharm, unit, chunk)

struct CharmPiece {
  std::string charm_id;
  std::string data;  ///< In base64.
  bool last = false;
};
DROVER_FIELDS(CharmPiece, charm_id, data, last)

struct InRelation {
  std::string unit;
  int relation = 0;
};
DROVER_FIELDS(InRelation, unit, relation)

struct ReadBag {
  std::string unit;
  int relation = 0;
  std::string member;  ///< Whose settings to read.
};
DROVER_FIELDS(ReadBag, unit, relation, member)

/// All that one hook wrote.
struct Commit {
  std::string unit;
  std::string id;
  std::map<int, Bag> bags;  ///< Whole, by relation.
  std::optional<Openings> openings;

  bool empty() const { return bags.empty() && !openings; }
  bool operator==(const Commit&) const = default;
};
DROVER_FIELDS(Commit, unit, id, bags, openings)

/// Throws `limit` for a commit that would not fit one transaction. The hook tools and the
/// controller both call it, so that what the first accepts the second does too.
void check_size(const Commit& writes);

struct SetStatus {
  std::string unit;
  std::string current;
  std::string message;
};
DROVER_FIELDS(SetStatus, unit, current, message)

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
};
DROVER_FIELDS(SetActivity, unit, activity)

inline constexpr WatchMethod watch{"Uniter", "Watch"};
inline constexpr Method<std::string, UnitView> view{"Uniter", "View"};
inline constexpr Method<ReadCharm, CharmPiece> read_charm{"Uniter", "ReadCharm"};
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

}  // namespace drover::wire::uniter
