#pragma once

#include "play/actions/action.hpp"

namespace drover::play::actions {

/// Runs shell text on the host with no helper, and gives `rc`, `stdout` and `stderr`. Output
/// that begins with `private_mark` is for drover, and `--live` does not show it.
Task<data::Dict> run_shell_text(Step& step, std::string command, std::function<std::string()> input,
                                std::string private_mark = "");

}  // namespace drover::play::actions
