#pragma once

#include "cli/console.hpp"
#include "play/run.hpp"

namespace drover::cli {

/// Fills in the connection's and `become`'s passwords, from their prompts or files.
void gather_passwords(settings::Settings& settings);

/// None at the end of the input. It may be cancelled, and then leaves the terminal as it was.
Task<std::optional<std::string>> ask_user(const Console& console, play::Question question);

/// Whether the input is the terminal from which Ctrl-C would reach this process.
bool is_in_foreground(const Console& console);

/// Ends early if the user presses Ctrl-C and chooses to go on, and throws `interrupted` if they
/// choose to abort. Only for a process in the foreground.
Task<void> pause_for_user(const Console& console, async::Clock& clock, Duration length);

}  // namespace drover::cli
