#pragma once

// Which store a controller has.

#include "cli/command.hpp"

namespace drover::cli {

/// Adds --store and the flags for its TLS.
std::vector<Flag> with_store_flags(std::vector<Flag> flags);

/// None if no such flag was given. The URL is empty for the home's own SQLite file.
std::optional<store::Location> chosen_store(const Arguments& arguments);

}  // namespace drover::cli
