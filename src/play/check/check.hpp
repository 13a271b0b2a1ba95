#pragma once

#include "play/check/report.hpp"
#include "play/options.hpp"
#include "playbook/library.hpp"

namespace drover::play::check {

/// All that can be found wrong without a run. It reaches no host, and runs no lookup with side
/// effects.
Report check_playbooks(const RunOptions& options, const std::vector<fs::path>& playbooks);

using PlayLoader = std::function<std::vector<playbook::Play>(playbook::Library&)>;

/// The same for plays that are in no file, or for only some of a file's.
Report check_plays(const RunOptions& options, const std::vector<PlayLoader>& loaders);

}  // namespace drover::play::check
