#pragma once

#include "play/check/report.hpp"
#include "play/options.hpp"

namespace drover::play::check {

/// All that can be found wrong without a run. It reaches no host, and runs no lookup with side
/// effects.
Report check_playbooks(const RunOptions& options, const std::vector<fs::path>& playbooks);

}  // namespace drover::play::check
