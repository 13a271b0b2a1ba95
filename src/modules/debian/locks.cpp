#include "modules/debian/locks.hpp"

#include <fcntl.h>

#include <thread>

#include "base/files.hpp"
#include "modules/facts/facts.hpp"
#include "modules/system/programs.hpp"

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

/// None if it is free, or if this user may not look, which the tool will then say.
std::optional<std::string> holder_of_apt_lock(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock{};
  lock.l_type = F_WRLCK;
  if (!file || fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) {
    return std::nullopt;
  }
  if (lock.l_pid <= 0) return "a process that cannot be seen from here";
  // Its name alone, as its arguments may hold a secret.
  const std::string name = value_in(fmt::format("/proc/{}/comm", lock.l_pid));
  return fmt::format("process {} ({})", lock.l_pid, name);
}

std::optional<std::string> first_held_apt_lock(AptLocks locks) {
  for (const std::string& path : files_of_apt_locks(locks)) {
    if (const auto holder = holder_of_apt_lock(path)) {
      return fmt::format("Could not get lock {}. It is held by {}", path, *holder);
    }
  }
  return std::nullopt;
}

}  // namespace

void wait_for_apt_locks(AptLocks locks, std::int64_t seconds) {
  const Deadline deadline = deadline_in(seconds);
  // The kernel waits only for one who takes the lock, and that would keep the tool from it.
  while (const std::optional<std::string> held = first_held_apt_lock(locks)) {
    if (milliseconds_until(deadline) == 0) {
      throw Error(ErrorKind::timed_out, "Failed to lock apt for exclusive operation: {}", *held)
          .with_hint("waited {} s; let that process end, or give apt a longer lock_timeout",
                     seconds);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace drover::modules
