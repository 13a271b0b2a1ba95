#pragma once

#include <string>
#include <utility>

namespace drover::play::actions {

/// The script's name, and the rest of the line, which is for the host's shell to read.
std::pair<std::string, std::string> split_script_line(const std::string& line);

}  // namespace drover::play::actions
