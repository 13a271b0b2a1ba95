#pragma once

#include "play/actions/action.hpp"

namespace drover::play::actions {

// The control node's halves of these modules, which send a local `src`.

Work unarchive(Step& step);
Work uri(Step& step);

}  // namespace drover::play::actions
