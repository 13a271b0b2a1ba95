#pragma once

// What `up` would do: the difference between a bundle and a model.

#include "charm/bundle.hpp"
#include "provider/pool/pool_hosts.hpp"
#include "wire/client_facade.hpp"

namespace drover::cli {

/// What the model has and the bundle lacks.
struct Surplus {
  std::vector<wire::client::Relate> relations;  ///< But for those that go with an application.
  std::vector<std::string> units;               ///< The newest of each application first.
  std::vector<std::string> applications;

  bool empty() const { return relations.empty() && units.empty() && applications.empty(); }
};

/// The host of a pool that one new machine is to get.
struct PlannedHost {
  std::string application;  ///< That of its first unit.
  std::string host;         ///< Empty if there is none for it.
  std::string refusal;      ///< Why there is none.

  /// What the host is yet to show that it has, since it was never reached.
  wire::Constraints unproven;
};

/// The API's requests, in the order to make them. Units come after the relations and the options,
/// so that their first hooks see both; and before `min_units`, which would add units of its own.
struct Plan {
  std::vector<wire::client::Deploy> deploy;                 ///< With no units.
  std::vector<std::pair<std::string, std::string>> attach;  ///< An application, and its resource.
  std::vector<wire::client::UpdateApplication>
      configure;  ///< With the charm, and all else that units run by.
  std::vector<wire::client::Relate> relate;
  std::vector<wire::client::AddUnits> grow;
  std::vector<wire::client::UpdateApplication> adjust;  ///< Exposure, minimum and protection.
  Surplus remove;

  std::vector<PlannedHost> hosts;  ///< Only to be reported: the placements in `grow` have them.
  Surplus keep;                    ///< Only to be reported, since there was no `--prune`.

  std::set<std::string> roles;  ///< The bundle's applications that are made of one.

  bool changes_nothing() const;
};

/// Throws `refused` for a difference that could not be applied to its end.
Plan make_plan(const charm::Bundle& bundle, const wire::ModelStatus& model, bool prune,
               const std::optional<provider::PoolHosts>& pool = std::nullopt);

}  // namespace drover::cli
