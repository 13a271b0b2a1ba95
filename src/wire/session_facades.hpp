#pragma once

// What every connection has: logging in, and pulling from its watchers.

#include <map>
#include <set>

#include "wire/envelope.hpp"

namespace drover::wire {

struct Login {
  /// A user gives a model's name, or none for the Controller facade alone. An agent gives a UUID.
  std::string model;
  std::string machine;  ///< An agent's. Empty for the user.
  std::string secret;
  std::string command;  ///< What the user typed, without values, for `drover history`.
};
DROVER_FIELDS(Login, model, machine, secret, command)

struct Welcome {
  std::string model_name;
  std::string model_uuid;

  /// Where the other controllers listen. None if the store is one that no other can share.
  std::optional<std::vector<std::string>> peers;

  /// If not empty, nobody is logged in: the controller that listens here has the model.
  std::string redirect;
};
DROVER_FIELDS(Welcome, model_name, model_uuid, peers, redirect)

/// The other controllers, and how long the caller is to wait before it asks again.
struct Peers {
  std::vector<std::string> addresses;
  std::int64_t pause_ms = 0;
};
DROVER_FIELDS(Peers, addresses, pause_ms)

inline constexpr Method<Login, Welcome> login{"Admin", "Login"};
inline constexpr Method<Nothing, Peers> peers{"Admin", "Peers"};

/// docs/reference/api.md lists the kinds, their subjects and their events.
struct WatchRequest {
  std::string kind;
  std::string subject;
  int relation = 0;   ///< For the kinds that watch a relation.
  std::string owner;  ///< The machine or unit that an agent watches for.

  auto operator<=>(const WatchRequest&) const = default;
};
DROVER_FIELDS(WatchRequest, kind, subject, relation, owner)

struct WatchEvent {
  std::uint64_t watcher = 0;
  Json event;                  ///< Null only in the answer to `Watch`, while settings do not exist.
  std::optional<Fault> ended;  ///< Why this watcher has nothing more to say.
};
DROVER_FIELDS(WatchEvent, watcher, event, ended)

/// An event of the relation-units watcher.
struct RelationUnitsChange {
  std::map<std::string, std::int64_t> changed;  ///< Each with its settings' version.
  std::set<std::string> departed;

  bool operator==(const RelationUnitsChange&) const = default;
};
DROVER_FIELDS(RelationUnitsChange, changed, departed)

struct Next {
  std::vector<std::uint64_t> watchers;

  /// Says that the work caused by these watchers' earlier events is committed.
  bool acknowledge = true;

  /// How long to wait for the first event: 0 to only look, none for ever.
  std::optional<std::int64_t> wait_ms;
};
DROVER_FIELDS(Next, watchers, acknowledge, wait_ms)

inline constexpr Method<Next, std::vector<WatchEvent>> next{"Watcher", "Next"};
inline constexpr Method<std::vector<std::uint64_t>, Nothing> stop{"Watcher", "Stop"};

}  // namespace drover::wire
