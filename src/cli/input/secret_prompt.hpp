#pragma once

#include <string>

namespace drover::cli {

/// Asks on the terminal; with none, on the standard error and input. Throws at the input's end.
std::string ask_for_secret(const std::string& prompt, bool shows_input = false);

}  // namespace drover::cli
