#pragma once

// From constraints to an instance type and a disk.

#include "wire/constraints.hpp"

namespace drover::provider::ec2 {

struct InstanceType {
  std::string name;
  std::string arch;  ///< "amd64" or "arm64".
  std::int64_t cores = 0;
  std::int64_t memory_mb = 0;
};

/// Throws `refused` for what EC2 has nowhere.
void check_within_reach(const wire::Constraints& constraints);

/// The smallest that fits, and the earliest of equals. Throws `refused` if none does.
InstanceType choose_type(const std::vector<InstanceType>& types,
                         const wire::Constraints& constraints);

/// In GiB. A disk cannot be smaller than its image.
std::int64_t root_disk_size(const wire::Constraints& constraints, std::int64_t image_size);

}  // namespace drover::provider::ec2
