#pragma once

#include <functional>

#include "async/task.hpp"

namespace drover::remote {

/// Runs `work`. If that fails or is cancelled, `clean_up` gets up to ten seconds, in which it
/// cannot be cancelled. Its own failure is dropped, and that of `work` is thrown.
Task<void> cleaning_up_on_failure(Task<void> work, std::function<Task<void>()> clean_up);

/// Gives the task up to ten seconds, and drops its failure: for tidying a host that may have gone.
Task<void> try_briefly(Task<void> task);

}  // namespace drover::remote
