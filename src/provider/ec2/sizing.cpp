#include "provider/ec2/sizing.hpp"

#include <algorithm>

namespace drover::provider::ec2 {
namespace {

constexpr std::int64_t gigabyte = 1024;
constexpr std::int64_t terabyte = 1024 * gigabyte;

/// The very smallest types cannot even install packages.
constexpr std::int64_t usual_memory = 2 * gigabyte;

Error unmet(const wire::Constraints& constraints, const std::string& cause) {
  return Error(ErrorKind::refused, "no machine meets the constraints {}: {}",
               wire::to_string(constraints), cause);
}

}  // namespace

void check_within_reach(const wire::Constraints& constraints) {
  if (!constraints.arch.empty() && constraints.arch != "amd64" && constraints.arch != "arm64") {
    throw unmet(constraints, "EC2's are amd64 or arm64");
  }
  if (constraints.disk_mb > 64 * terabyte) throw unmet(constraints, "EC2's largest disk has 64T");
  if (constraints.cores > 10'000 || constraints.memory_mb > 100 * terabyte) {
    throw unmet(constraints, "EC2 has none that is nearly so large");
  }
}

InstanceType choose_type(const std::vector<InstanceType>& types,
                         const wire::Constraints& constraints) {
  std::vector<InstanceType> fitting = types;
  std::erase_if(fitting, [&](const InstanceType& type) {
    return (!constraints.arch.empty() && type.arch != constraints.arch) ||
           type.cores < constraints.cores || type.memory_mb < constraints.memory_mb;
  });
  if (fitting.empty()) {
    throw unmet(constraints,
                "EC2 offers no such type here among those of the provider option instance-types");
  }
  // The API gives no prices. Cores cost more than memory, but the cheap burstable types have two.
  return std::ranges::min(fitting, {}, [&](const InstanceType& type) {
    const bool is_cramped = constraints.memory_mb == 0 && type.memory_mb < usual_memory;
    return std::tuple(is_cramped, std::max<std::int64_t>(type.cores, 2), type.memory_mb);
  });
}

std::int64_t root_disk_size(const wire::Constraints& constraints, std::int64_t image_size) {
  return std::max(image_size, (constraints.disk_mb + gigabyte - 1) / gigabyte);
}

}  // namespace drover::provider::ec2
