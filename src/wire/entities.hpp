#pragma once

// Values that the store, the API and the agents all speak of.

#include <map>
#include <string>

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

struct HookFailure {
  std::string hook;    ///< The full name: "db-relation-changed".
  int attempts = 0;    ///< Failures in a row.
  std::string output;  ///< The end of what it last printed.

  bool operator==(const HookFailure&) const = default;
};
DROVER_FIELDS(HookFailure, hook, attempts, output)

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

/// What `drover exec` gives back.
struct ExecResult {
  std::string id;
  int code = 0;
  std::string output;  ///< In base64, since it may be any bytes.
  std::string error;   ///< Likewise.
  bool timed_out = false;
  bool truncated = false;  ///< An output passed `most_exec_output`.
};
DROVER_FIELDS(ExecResult, id, code, output, error, timed_out, truncated)

constexpr std::size_t most_exec_output = 4 * 1024 * 1024;

/// The Juju release whose interface charms and clients are told that they have.
constexpr const char* juju_version = "3.6.4";

}  // namespace drover::wire
