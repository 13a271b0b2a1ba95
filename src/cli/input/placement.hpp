#pragma once

// How many units to add and where, for `deploy` and `add-unit`.

#include "cli/command.hpp"

namespace drover::cli {

Flag num_units_flag();
Flag to_flag();

/// The machines that `--to` names, for the first of `count` units.
std::vector<std::string> placement_of(const Arguments& arguments, int count);

}  // namespace drover::cli
