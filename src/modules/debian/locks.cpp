#include "modules/debian/locks.hpp"

#include <vector>

#include "base/error.hpp"
#include "modules/system/locks.hpp"

namespace drover::modules {
namespace {

std::vector<std::string> files_of_apt_locks(AptLocks locks) {
  const std::string frontend = "/var/lib/dpkg/lock-frontend";
  const std::string database = "/var/lib/dpkg/lock";
  const std::string archives = "/var/cache/apt/archives/lock";
  switch (locks) {
    case AptLocks::lists:
      return {"/var/lib/apt/lists/lock"};
    case AptLocks::archives:
      return {archives};
    case AptLocks::database:
      return {frontend, database};
    case AptLocks::database_and_archives:
      return {frontend, database, archives};
    case AptLocks::none:
      break;
  }
  return {};
}

HeldLock first_held_apt_lock(AptLocks locks) {
  for (const std::string& path : files_of_apt_locks(locks)) {
    if (HeldLock held = held_file_lock(path)) return held;
  }
  return std::nullopt;
}

}  // namespace

void wait_for_apt_locks(AptLocks locks, std::int64_t seconds) {
  if (const HeldLock held = wait_while_held([&] { return first_held_apt_lock(locks); }, seconds)) {
    throw Error(ErrorKind::timed_out, "Failed to lock apt for exclusive operation: {}", *held)
        .with_hint("waited {} s; let that process end, or give apt a longer lock_timeout", seconds);
  }
}

}  // namespace drover::modules
