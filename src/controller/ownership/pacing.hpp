#pragma once

#include "base/time.hpp"

namespace drover::controller {

/// How much longer each agent waits between asking whether its controller still answers, so that
/// together they ask at most 200 times a second.
inline Duration pause_between_asks(std::size_t agents) {
  return 5ms * static_cast<std::int64_t>(agents);
}

}  // namespace drover::controller
