#pragma once

// What LXD says of a container, and what drover reads from that.

#include "provider/provider.hpp"

namespace drover::provider {

using LxdConfig = std::map<std::string, std::string>;
using LxdDevices = std::map<std::string, LxdConfig>;

struct LxdContainer {
  std::string name;
  std::string status;
  std::string architecture;
  std::string description;
  LxdConfig config;             ///< Its own, without its profiles'.
  LxdDevices expanded_devices;  ///< With its profiles'.

  bool is_stopped() const { return status == "Stopped"; }
};
DROVER_FIELDS(LxdContainer, name, status, architecture, description, config, expanded_devices)

/// What the names of all of a model's containers start with. Another model's may, too.
std::string lxd_name_prefix(const std::string& model_uuid);

/// The same for the same tag, so LXD itself refuses a second container for one machine.
std::string lxd_name_of(const std::string& model_uuid, const Tag& tag);

/// What a new container has of its own: its tags, its limits, and that it starts with its host.
LxdConfig lxd_config_of(const std::string& model_uuid, const Tag& tag,
                        const wire::Constraints& constraints);

/// Nothing unless it is this model's. A user's copy of one has its tags, but not its name.
std::optional<Tag> lxd_tag_of(const std::string& model_uuid, LxdContainer container);

/// The interfaces that LXD gave it, by their names inside. Not those that a charm made.
std::vector<std::string> lxd_interfaces_of(LxdContainer container);

/// The first global IPv4 address on those interfaces, or "". `state` is LXD's InstanceState.
std::string lxd_address_of(const LxdContainer& container, const Json& state);

}  // namespace drover::provider
