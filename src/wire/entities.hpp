#pragma once

// Values that the store, the API and the agents all speak of.

#include <map>
#include <string>

#include <vector>
#include "base/codec.hpp"
#include "base/time.hpp"

namespace drover::wire {

/// Only ever moves forward. After dead, the record is removed.
enum class Life { alive, dying, dead };
BOOST_DESCRIBE_ENUM(Life, alive, dying, dead)

enum class Role { provider, requirer, peer };
BOOST_DESCRIBE_ENUM(Role, provider, requirer, peer)

enum class Scope { global, container };
BOOST_DESCRIBE_ENUM(Scope, global, container)

/// What a charm offers or needs under one name.
struct Endpoint {
  std::string name;
  Role role = Role::provider;
  std::string interface;
  Scope scope = Scope::global;
  int limit = 0;          ///< The most relations it takes; 0 is any number.
  bool implicit = false;  ///< The `juju-info` that every charm provides. It runs no hooks.

  bool operator==(const Endpoint&) const = default;
};
DROVER_FIELDS(Endpoint, name, role, interface, scope, limit, implicit)

/// One side of a relation.
struct Side {
  std::string application;
  Endpoint endpoint;

  /// "web:db"
  std::string label() const { return application + ":" + endpoint.name; }
  bool operator==(const Side&) const = default;
};
DROVER_FIELDS(Side, application, endpoint)

/// A unit's settings in a relation.
using Bag = std::map<std::string, std::string>;

/// An empty value deletes its key.
inline void merge_into(Bag& bag, const Bag& changes) {
  for (const auto& [key, value] : changes) {
    bag[key] = value;
    if (value.empty()) bag.erase(key);
  }
}

struct Status {
  std::string current = "unknown";
  std::string message;
  Timestamp since = 0;

  bool operator==(const Status&) const = default;
};
DROVER_FIELDS(Status, current, message, since)

struct Addresses {
  std::string private_address;  ///< Where the model's other machines reach it.
  std::string public_address;   ///< Where its exposed ports answer.

  bool operator==(const Addresses&) const = default;
};
DROVER_FIELDS(Addresses, private_address, public_address)

/// Ansible's vaults that were opened where their password is: each one's plain text, in base64, by
/// `data::Vault::name_of` its ciphertext.
using OpenedVaults = std::map<std::string, std::string>;

/// What an Ansible inventory said of a pool's host when it was enrolled.
struct HostInventory {
  std::string name;
  std::vector<std::string> groups;
  std::string variables;  ///< In YAML, with templates and `!vault` values as they were written.
  OpenedVaults vaults;

  bool operator==(const HostInventory&) const = default;
};
DROVER_FIELDS(HostInventory, name, groups, variables, vaults)

struct HookFailure {
  std::string hook;           ///< The full name: "db-relation-changed".
  int attempts = 0;           ///< Failures in a row.
  std::string output;         ///< The end of what it last printed.
  bool is_cancelled = false;  ///< By a user, so it runs again only when resolved.

  bool operator==(const HookFailure&) const = default;
};
DROVER_FIELDS(HookFailure, hook, attempts, output, is_cancelled)

/// What `drover resolved` asked for.
enum class Resolution { none, retry, skip };
BOOST_DESCRIBE_ENUM(Resolution, none, retry, skip)

enum class LogLevel { trace, debug, info, warning, error, critical };
BOOST_DESCRIBE_ENUM(LogLevel, trace, debug, info, warning, error, critical)

struct LogRecord {
  Timestamp time = 0;
  std::string entity;  ///< A unit, a machine, or "controller".
  LogLevel level = LogLevel::info;
  std::string source;  ///< "juju-log", a hook's name, or a worker's.
  std::string message;
};
DROVER_FIELDS(LogRecord, time, entity, level, source, message)

enum class CommandKind {
  shell,
  action,         ///< `command` is its name.
  cancel,         ///< `command` is the unit whose hook is to be ended.
  open_session,   ///< Starts a shell command. The result's id names the session.
  write_session,  ///< `command` is that id. No input ends the input.
  read_session,   ///< Likewise. It waits for output or the end, at most `session_patience`.
};
BOOST_DESCRIBE_ENUM(CommandKind, shell, action, cancel, open_session, write_session, read_session)

/// A session that nobody has read for three times this long is ended.
constexpr Duration session_patience = 10s;

/// What a user has an agent do. It is handed over once, and is not stored.
struct ExecCommand {
  std::string id;  ///< The controller gives it.
  std::string command;
  std::int64_t timeout_ms = 0;  ///< 0 for none.
  CommandKind kind = CommandKind::shell;
  JsonObject parameters;
  std::string input;  ///< In base64.
};
DROVER_FIELDS(ExecCommand, id, command, timeout_ms, kind, parameters, input)

enum class TaskEnding { ok, changed, failed, ignored };
BOOST_DESCRIBE_ENUM(TaskEnding, ok, changed, failed, ignored)

/// One task of a role that was not skipped.
struct TaskRun {
  std::string name;
  std::string place;  ///< "roles/web/tasks/main.yml:12"
  bool is_handler = false;
  TaskEnding ending = TaskEnding::ok;  ///< In `update-status`, `changed` is what would change.
  Timestamp started = 0;
  std::int64_t duration_ms = 0;
  std::string output;  ///< Its end.
};
DROVER_FIELDS(TaskRun, name, place, is_handler, ending, started, duration_ms, output)

/// One run of a hook, for `drover history`.
struct HookRun {
  std::string unit;
  std::string hook;
  std::string remote;  ///< The unit or application that it was about, if any.
  Timestamp started = 0;
  std::int64_t duration_ms = 0;
  int code = 0;
  std::string output;               ///< Its end.
  std::vector<std::string> causes;  ///< The nearest first.
  std::vector<TaskRun> tasks;       ///< If it ran a role.
};
DROVER_FIELDS(HookRun, unit, hook, remote, started, duration_ms, code, output, causes, tasks)

/// What a command gives back.
struct ExecResult {
  std::string id;
  int code = 0;
  std::string output;  ///< In base64, since it may be any bytes.
  std::string error;   ///< Likewise.
  bool timed_out = false;
  bool truncated = false;  ///< An output passed `most_exec_output`.
  // An action's.
  JsonObject results;
  std::optional<std::string> failure;  ///< The message of `action-fail`.
  std::vector<std::string> log;

  bool is_running = false;  ///< A session's command has more to say.
};
DROVER_FIELDS(ExecResult, id, code, output, error, timed_out, truncated, results, failure, log,
              is_running)

constexpr std::size_t most_exec_output = 4 * 1024 * 1024;

/// The Juju release whose interface charms and clients are told that they have.
constexpr const char* juju_version = "3.6.4";

}  // namespace drover::wire
