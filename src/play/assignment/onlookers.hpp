#pragma once

#include "play/assignment/assignment.hpp"
#include "play/assignment/live_output.hpp"
#include "play/events/profile.hpp"

namespace drover::play {

/// Who follows a task's work on its host. Each is null without its flag.
struct Onlookers {
  TaskTimer* timer = nullptr;        ///< `--profile`
  std::shared_ptr<LiveOutput> live;  ///< `--live`, for a command whose output may be shown.
};

/// For one item. `is_secret` says that it has `no_log`.
Onlookers onlookers_of(const RunOptions& options, const Assignment& assignment,
                       const std::string& action, const std::string& delegate, bool is_secret);

/// The same remote, which tells the timer of all that it does, and `live` of what the modules
/// `command` and `shell` print.
std::shared_ptr<Remote> watched(std::shared_ptr<Remote> remote, Onlookers onlookers);

}  // namespace drover::play
