#pragma once

#include "play/actions/action.hpp"

namespace drover::play::tasks {

/// The `invocation` that `-vvv` shows of a step, without its secrets. None if there is none to
/// show.
data::Value shown_invocation(const actions::Step& step);

}  // namespace drover::play::tasks
