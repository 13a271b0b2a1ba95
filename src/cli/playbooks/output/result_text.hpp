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

/// Shows a running command's lines, each behind its host and its stream.
void show_printed(Screen& screen, const play::Printed& printed);

/// What Ansible's callbacks get as the result of an include.
data::Dict result_of_include(const play::Included& included);

/// `failed_field` is what the count of failed tasks is called.
data::Dict tally_fields(const play::Tally& tally, const char* failed_field);

Ink ink_of(play::Ending ending);

}  // namespace drover::cli
