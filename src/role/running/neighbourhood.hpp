#pragma once

// A unit's outlook in Ansible's terms: hosts, groups and variables. Nothing here reaches the agent.

#include <functional>

#include "data/value.hpp"
#include "role/manifest.hpp"

namespace drover::role {

/// What a unit with nothing to say publishes, so that the other side sees that it is there.
constexpr const char* presence_key = "drover-ready";

/// Whether the controller wrote this key, on the unit's entering the relation.
bool is_automatic(const std::string& key);

/// Leaves out the units that have yet to publish, but for peers.
wire::uniter::Outlook without_silent_units(wire::uniter::Outlook outlook);

/// Why the role cannot run yet, as a status. Takes an outlook without silent units.
std::optional<wire::Status> lack_in(const wire::uniter::Outlook& outlook, const Manifest& manifest);

struct NeighbourHost {
  std::string name;
  std::vector<std::string> groups;
  data::Dict variables;
  data::Dict facts;
  bool is_peer = false;
};

struct Neighbourhood {
  std::string own_host;
  std::vector<NeighbourHost> hosts;  ///< With the unit's own, in the same order on every unit.
  data::Dict variables;              ///< `relations`, and those that start with `drover_`.
};

/// Gives what a published text stands for.
using ReadPublished = std::function<data::Value(const std::string& text)>;

/// No string in it is trusted, so none is ever evaluated.
Neighbourhood neighbourhood_of(const wire::uniter::Outlook& outlook, const Manifest& manifest,
                               const ReadPublished& read);

}  // namespace drover::role
