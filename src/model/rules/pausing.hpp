#pragma once

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// Resuming also lets halted healing, or an application's rollout, go on.
void set_paused(Draft& draft, const wire::client::Pause& request);

}  // namespace drover::model
