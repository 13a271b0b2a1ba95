#pragma once

#include "play/actions/action.hpp"

namespace drover::play::tasks {

/// Starts the call as an `async` job. With a `poll` above 0 it waits for the job's result, and
/// looks at least that often.
Task<data::Dict> run_job(actions::Step& step, modules::Call call, Duration poll);

}  // namespace drover::play::tasks
