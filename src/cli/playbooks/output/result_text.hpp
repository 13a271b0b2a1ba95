#pragma once

#include "cli/playbooks/output/screen.hpp"

namespace drover::cli {

// A task's result, for people.

/// Without what is internal, or shown in another way at this verbosity.
data::Dict shown_part_of(const play::TaskEnded& ended, int verbosity);

/// JSON, on one line unless `is_spread`; or indented YAML on the lines that follow.
std::string result_text(const data::Dict& result, bool is_spread, const DisplayOptions& options);

/// Shows the result's `diff`, if the task asks for that and changed something.
void show_diff(Screen& screen, const play::TaskEnded& ended, const DisplayOptions& options);

Ink ink_of(play::Ending ending);

}  // namespace drover::cli
