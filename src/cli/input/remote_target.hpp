#pragma once

// The flags of `drover remote` that say how to reach its target.

#include "cli/command.hpp"
#include "remote/target.hpp"

namespace drover::cli {

std::vector<Flag> remote_target_flags();

/// Reads the password, or asks for it. Throws `invalid` for a flag that the target has no use for.
remote::Target remote_target_of(const Invocation& call, const std::string& text);

}  // namespace drover::cli
