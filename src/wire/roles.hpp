#pragma once

// What a unit that runs a role asks of the controller, beyond what every charm may.

#include "wire/agent_facades.hpp"

namespace drover::wire {

/// The agent's name among the hook tools, under which it runs a role.
constexpr const char* role_runner = "run-role";

}  // namespace drover::wire

namespace drover::wire::uniter {

/// A unit, as its own role or a related one sees it.
struct Neighbour {
  std::string unit;
  Addresses addresses;
  std::string hostname;
  std::string inventory_name;  ///< Empty unless its machine came from an inventory.
  Bag settings;                ///< In the relation.

  bool operator==(const Neighbour&) const = default;
};
DROVER_FIELDS(Neighbour, unit, addresses, hostname, inventory_name, settings)

struct Acquaintance {
  int relation = 0;
  Endpoint endpoint;  ///< The unit's own.
  std::string application;
  Bag application_settings;
  std::vector<Neighbour> units;  ///< The others in scope, in natural order.

  bool operator==(const Acquaintance&) const = default;
};
DROVER_FIELDS(Acquaintance, relation, endpoint, application, application_settings, units)

/// All that a role's run depends on, as it is now, whichever hooks the unit has had so far.
struct Outlook {
  Life life = Life::alive;
  std::string charm_id;  ///< The one that the config and the vaults belong to.
  Neighbour self;
  std::string leader;
  JsonObject config;                    ///< Only the values that were set.
  std::vector<Acquaintance> relations;  ///< The living ones that the unit has entered.
  std::optional<HostInventory> inventory;
  OpenedVaults vaults;

  /// The ids of the users' secrets that it may read, by their names.
  std::map<std::string, std::string> secrets;

  /// Once the hook's causes have passed through its own application `most_laps` times: that one,
  /// and those that it goes round with.
  std::set<std::string> circling;
};
DROVER_FIELDS(Outlook, life, charm_id, self, leader, config, relations, inventory, vaults, secrets,
              circling)

constexpr int most_laps = 20;

/// As JSON. They are kept in one record, with the charm.
constexpr std::size_t most_vault_bytes = 512 * 1024;

inline constexpr Method<std::string, Outlook> outlook{"Uniter", "Outlook"};

/// Returns once the unit may run its handlers. Few units of an application have a turn at once.
inline constexpr Method<std::string, Nothing> take_turn{"Uniter", "TakeTurn"};
inline constexpr Method<std::string, Nothing> end_turn{"Uniter", "EndTurn"};

/// A line at the end of a hook's output that starts so says, in status, why the hook failed.
constexpr std::string_view failure_prefix = "FAILED at ";

}  // namespace drover::wire::uniter
