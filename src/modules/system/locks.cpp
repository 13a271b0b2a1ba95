#include "modules/system/locks.hpp"

#include <fcntl.h>

#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

std::string describe_held_lock(const std::string& path, long long holder) {
  // Its name alone, as its arguments may hold a secret.
  const std::string name = trim(read_if_possible(fmt::format("/proc/{}/comm", holder)));
  return fmt::format("Could not get lock {}. It is held by {}", path,
                     holder > 0 ? fmt::format("process {} ({})", holder, name)
                                : "a process that cannot be seen from here");
}

}  // namespace

HeldLock held_file_lock(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock{};
  lock.l_type = F_WRLCK;
  if (!file || fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) {
    return std::nullopt;
  }
  return describe_held_lock(path, lock.l_pid);
}

HeldLock held_pid_file(const std::string& path) {
  const std::optional<long long> holder = parse_integer(trim(read_if_possible(path)));
  if (!holder || !path_exists(fmt::format("/proc/{}", *holder))) return std::nullopt;
  return describe_held_lock(path, *holder);
}

HeldLock wait_while_held(const std::function<HeldLock()>& look, std::int64_t seconds) {
  const Deadline deadline = deadline_in(seconds);
  for (;;) {
    HeldLock held = look();
    if (!held || milliseconds_until(deadline) == 0) return held;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace drover::modules
