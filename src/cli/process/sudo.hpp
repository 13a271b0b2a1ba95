#pragma once

// Getting root for a provider that needs it.

#include "cli/command.hpp"

namespace drover::cli {

/// Whether the home's provider needs root, and this process is not root.
bool needs_sudo(const controller::Home& home);

/// Runs `drover as-root ACTION` through sudo, and throws its error. Throws `not_supported`,
/// with `hint`, if sudo is missing or refuses.
void run_as_root(Invocation& call, const std::string& action, const std::string& hint);

/// Becomes `sudo drover ARGUMENTS`. Throws as `run_as_root` does if sudo is missing.
[[noreturn]] void continue_as_root(Invocation& call, const std::vector<std::string>& arguments,
                                   const std::string& hint);

}  // namespace drover::cli
