#pragma once

#include <chrono>

#include "base/process.hpp"

namespace drover::modules {

/// From SIGTERM to SIGKILL: the time that a program has to run its traps and give up its locks.
constexpr std::chrono::seconds grace_to_stop{2};

/// By then, whatever was sent SIGTERM has cleaned up, or never will.
constexpr std::chrono::seconds longest_stop = grace_to_stop + std::chrono::seconds(2);

/// Starts the program under a keeper, and gives the keeper's process, which ends as the program
/// does and leaves the program's daemons running.
///
/// Until then the keeper adopts the program's orphans. So on SIGTERM, or when this process ends,
/// it can stop all that the program started, in any group or session, and nothing else.
///
/// This process must have only one thread.
pid_t start_kept_process(Command command, StandardFiles files);

}  // namespace drover::modules
