#pragma once

// Waiting on the operating system: pipes, sockets, signals, and work that blocks.

#include <functional>
#include <string>

#include "async/task.hpp"

namespace drover::async {

/// Waits until a read would not block. One task at a time may wait on a descriptor.
Task<void> readable(int fd);

/// Writes everything, and leaves the descriptor non-blocking.
Task<void> send_all(int fd, std::string bytes);

/// Waits for SIGINT or SIGTERM. While it waits, neither ends the process.
Task<void> interruption();

/// Runs blocking work on a thread of its own. A cancelled caller still waits for its end, so the
/// work may use the caller's locals.
Task<void> off_loop(std::function<void()> work);

}  // namespace drover::async
