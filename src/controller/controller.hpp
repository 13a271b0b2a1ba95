#pragma once

#include <functional>

#include "api/channel.hpp"
#include "controller/surroundings.hpp"

namespace drover::controller {

/// Loads the models, calls `on_ready`, and serves. It returns only after a user's `Kill`, once the
/// machines are gone; removing the state is left to the caller.
Task<void> run_controller(Surroundings surroundings, api::Listener& listener,
                          std::function<void()> on_ready);

}  // namespace drover::controller
