#pragma once

#include "play/options.hpp"

namespace drover::play {

/// Whether the run may change nothing, whatever its tasks say.
inline bool only_looks(const RunOptions& options) {
  return options.residence != nullptr && options.residence->only_looks;
}

}  // namespace drover::play
