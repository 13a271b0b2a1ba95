#pragma once

// Starting a home's controller.

#include "cli/command.hpp"

namespace drover::cli {

constexpr const char* rootless_hint =
    "run this as root, or with `--provider plain`, which needs no root but isolates nothing";

/// Throws if `--provider` is unknown, or if it or `--listen` contradicts the home. Changes nothing.
void check_chosen_settings(const Invocation& call);

/// Records those settings. Once a controller has listened from the home, they cannot change.
void prepare_home(Invocation& call);

/// Starts the controller of a prepared home in the background, with this process's rights, and
/// returns when it serves.
void launch_controller(const controller::Home& home);

/// Returns when the home's controller serves, and tells whether this call started it. Commands that
/// race take turns. The first start of all also makes `first_model`, if given, and switches to it.
Task<bool> ensure_controller(Invocation& call, std::optional<std::string> first_model);

/// After a first start: makes the model and switches to it. A home that has joined makes none.
Task<void> furnish_home(Invocation& call, std::string first_model);

/// Sets the exit status for an error from a controller's start.
void note_start_failure(Invocation& call, const Error& error);

}  // namespace drover::cli
