#pragma once

// Keys of the model config that the controller checks and agents act on.

namespace drover::wire {

constexpr const char* retry_hooks_setting = "automatically-retry-hooks";
constexpr const char* status_interval_setting = "update-status-hook-interval";

}  // namespace drover::wire
