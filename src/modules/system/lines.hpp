#pragma once

#include <string>
#include <vector>

#include "data/lines.hpp"

namespace drover::modules {

/// Each keeps its newline; the last may have none.
std::vector<std::string> whole_lines(std::string_view text);

using data::bare_lines;

/// CRLF and CR become LF.
std::string with_lf_endings(std::string_view text);

std::string_view without_line_ending(std::string_view line);

/// What is between runs of white space.
std::vector<std::string> words_of(std::string_view text);

}  // namespace drover::modules
