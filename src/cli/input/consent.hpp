#pragma once

// Whatever destroys asks first.

#include "cli/command.hpp"

namespace drover::cli {

Flag no_prompt_flag();
Flag force_flag();
Flag no_wait_flag();
Flag destroy_storage_flag();

/// `--force`. Throws for `--no-wait` without it.
bool is_forced(const Arguments& arguments);

/// Shows what would go, and returns if the user agrees or gave `--no-prompt`. Otherwise throws.
Task<void> ask_to_remove(Invocation& call, std::vector<std::string> losses);

}  // namespace drover::cli
