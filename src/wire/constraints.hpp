#pragma once

#include <map>
#include "base/codec.hpp"

namespace drover::wire {

/// The least that a machine must have. 0, or no text, asks nothing.
struct Constraints {
  std::string arch;
  std::int64_t cores = 0;
  std::int64_t memory_mb = 0;
  std::int64_t disk_mb = 0;
  bool operator==(const Constraints&) const = default;
};
DROVER_FIELDS(Constraints, arch, cores, memory_mb, disk_mb)

/// Reads "cores=2 mem=4G". Juju's other constraints are `not_supported`.
Constraints parse_constraints(std::string_view text);
std::string to_string(const Constraints& constraints);

/// `wanted`, with what it leaves open taken from `defaults`.
Constraints with_defaults(Constraints wanted, const Constraints& defaults);

/// Reads "512", "512M", "1.5G" or "2TiB".
std::int64_t parse_megabytes(std::string_view text);

/// This host's, as Juju and Debian name it.
std::string host_architecture();

/// What each unit gets of one of its charm's stores.
struct StorageRequest {
  std::optional<int> count;
  std::int64_t size_mb = 0;  ///< The least free space.
  bool operator==(const StorageRequest&) const = default;
};
DROVER_FIELDS(StorageRequest, count, size_mb)
using StorageRequests = std::map<std::string, StorageRequest>;

/// Reads "10G", "3" or "rootfs,10G,3".
StorageRequest parse_storage_request(std::string_view text);

constexpr int most_storage_on_a_machine = 16;

}  // namespace drover::wire
