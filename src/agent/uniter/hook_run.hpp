#pragma once

#include "agent/tools/context.hpp"

namespace drover::agent {

/// What a hook or command on the unit is started with, but for its streams.
Launch launch_in(HookContext& context);

/// Runs the context's hook, with its output going to the log. Gives its exit status; none if it was
/// cancelled.
Task<std::optional<int>> run_hook_process(Station& station, HookContext& context);

}  // namespace drover::agent
