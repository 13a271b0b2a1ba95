#pragma once

#include "provider/lxd/lxd_client.hpp"
#include "provider/provider.hpp"

namespace drover::provider {

/// Throws unless LXD trusts this client, and has the project, the profiles, a disk and a network in
/// them, and the image. An image server is not asked.
Task<void> check_lxd_is_ready(LxdClient& lxd);

/// Makes a machine's container, tagged and stopped. Throws `refused` for constraints that LXD's
/// host cannot meet.
Task<void> create_lxd_container(LxdClient& lxd, std::string model_uuid, Tag tag,
                                wire::Constraints constraints);

/// As constraints name it, from the kernel's name that LXD uses.
std::string architecture_from_lxd(const std::string& name);

}  // namespace drover::provider
