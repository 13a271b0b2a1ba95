#pragma once

// Which model a command works on.

#include "cli/command.hpp"

namespace drover::cli {

/// A home has one controller, and one user owns every model. Juju's forms name them so.
constexpr const char* controller_name = "drover";
constexpr const char* user_name = "admin";

constexpr const char* default_model = "default";

Flag model_flag();
Flag controller_flag();

/// Throws `not_found` for any name but `controller_name`.
void check_controller_name(const std::optional<std::string>& name);

/// Throws unless a controller has served from this home at some time, or it has logged in to one.
void check_bootstrapped(const controller::Home& home);

/// The name in `[controller:][user/]name`.
std::string model_name_in(const std::string& reference);

/// The model in $DROVER_MODEL or $JUJU_MODEL, or else the one that was last switched to.
std::optional<std::string> current_model(const controller::Home& home);

/// The one that `--model` names, or else the current one. Throws if there is neither.
std::string chosen_model(const Invocation& call);

/// Makes it the current model, and warns if a variable overrides that.
void switch_to(Invocation& call, const std::string& model);

/// Leaves no model current, if this one was.
void forget_model(const controller::Home& home, const std::string& model);

}  // namespace drover::cli
