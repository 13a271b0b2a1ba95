#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace drover::modules {

// Other programs' locks, which are only looked at: to take one would keep the tool from it.

/// Says which lock is held and by whom. None if it is free.
using HeldLock = std::optional<std::string>;

/// For a lock taken with `fcntl`. None too if this user may not look, which the tool will then say.
HeldLock held_file_lock(const std::string& path);

/// For a file that has the id of its holder.
HeldLock held_pid_file(const std::string& path);

/// Looks until nothing is held or that many seconds are over, and returns what it saw last.
HeldLock wait_while_held(const std::function<HeldLock()>& look, std::int64_t seconds);

}  // namespace drover::modules
