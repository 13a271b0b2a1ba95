#pragma once

#include <cstdint>

namespace drover::modules {

/// What a tool of apt's or dpkg's is about to lock.
enum class AptLocks {
  none,
  lists,     ///< To update them.
  archives,  ///< To clean them.
  database,  ///< dpkg's.
  database_and_archives,
};

/// Returns once no process holds them. After that many seconds it throws, and names the lock and
/// its holder.
void wait_for_apt_locks(AptLocks locks, std::int64_t seconds);

}  // namespace drover::modules
