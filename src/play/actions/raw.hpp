#pragma once

#include "play/actions/action.hpp"

namespace drover::play::actions {

/// Runs shell text on the host with no helper, and gives `rc`, `stdout` and `stderr`.
Task<data::Dict> run_shell_text(Step& step, std::string command,
                                std::function<std::string()> input);

}  // namespace drover::play::actions
