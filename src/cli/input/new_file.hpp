#pragma once

#include <string_view>

#include "base/files.hpp"

namespace drover::cli {

/// Throws unless it is a file's name, and nothing has it yet. `what` is "a backup" or the like.
void check_new_file(const fs::path& file, std::string_view what);

}  // namespace drover::cli
