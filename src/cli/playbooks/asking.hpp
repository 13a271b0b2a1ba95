#pragma once

#include "cli/console.hpp"
#include "play/run.hpp"

namespace drover::cli {

/// Fills in the connection's and `become`'s passwords, from their prompts or files.
void gather_passwords(settings::Settings& settings);

/// None at the end of the input. It may be cancelled, and then leaves the terminal as it was.
Task<std::optional<std::string>> ask_user(const Console& console, play::Question question);

}  // namespace drover::cli
