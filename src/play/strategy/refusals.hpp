#pragma once

#include "play/options.hpp"
#include "playbook/play.hpp"

namespace drover::play {

/// Throws `not_supported` if the play would come to a strategy or a connection that only Python
/// has, so that no rollout stops halfway for that. It sees what is written out, and not what a
/// template or a dynamic include will give.
void refuse_python_machinery(const RunOptions& options, const playbook::Play& play);

}  // namespace drover::play
