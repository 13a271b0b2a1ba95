#pragma once

#include "play/actions/action.hpp"

namespace drover::play::tasks {

/// Gives the job's id.
Task<data::Dict> start_job(actions::Step& step, modules::Call call);

/// Runs `start`, which begins an `async` job. With a `poll` above 0 it waits for the job's result,
/// and looks at least that often.
Task<data::Dict> run_job(actions::Step& step, Task<data::Dict> start, Duration poll);

}  // namespace drover::play::tasks
