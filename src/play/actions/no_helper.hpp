#pragma once

// Tasks for a host on which no helper can run.

#include "play/actions/action.hpp"

namespace drover::play::actions {

/// What a native module answers when it leaves its task to Python, for the error that
/// `lacks_helper`.
Task<data::Dict> answer_without_helper(Step& step, Error lack);

/// Runs the call in the helper, or else by Ansible's module of that name.
Task<data::Dict> call_on_any_host(Step& step, modules::Call call);

}  // namespace drover::play::actions
