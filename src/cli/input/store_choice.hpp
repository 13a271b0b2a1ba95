#pragma once

// Which store a controller has, and which others it shares that with.

#include "cli/command.hpp"

namespace drover::cli {

/// Adds --store and the flags for its TLS.
std::vector<Flag> with_store_flags(std::vector<Flag> flags);

/// None if no such flag was given. The URL is empty for the home's own SQLite file.
std::optional<store::Location> chosen_store(const Arguments& arguments);

Flag join_flag();

/// What a new home starts from if `--join` is given: the first home's settings, and a free port.
std::optional<controller::HomeSettings> settings_to_join(const Invocation& call);

/// Throws unless a controller with these settings can safely serve beside the one that they join.
void check_joinable(const controller::Home& home, const controller::HomeSettings& settings);

}  // namespace drover::cli
