#pragma once

// What an account has to launch instances with: a network, images and instance types.

#include "provider/ec2/api.hpp"
#include "provider/ec2/sizing.hpp"

namespace drover::provider::ec2 {

struct Network {
  std::string vpc;
  std::string zone;  ///< Empty if EC2 chooses one for each instance.
};

/// That of the settings' subnet, or else the default VPC.
Task<Network> find_network(Api& api, const Settings& settings);

Task<bool> has_vpc(Api& api, std::string vpc);

struct Image {
  std::string id;
  std::string arch;
  std::string root_device;
  std::int64_t root_size = 0;  ///< In GiB.
};

/// Throws `invalid` for one that is not there, or that no agent runs on.
Task<Image> image_with_id(Api& api, std::string id);

/// The settings' first for this architecture, or else Debian's newest. An empty `arch` is that of
/// the settings' first image, or else amd64.
Task<Image> find_image(Api& api, const Settings& settings, std::string arch);

/// Those of the settings that are offered in the network, in the settings' order.
Task<std::vector<InstanceType>> find_types(Api& api, const Settings& settings, Network network);

}  // namespace drover::provider::ec2
