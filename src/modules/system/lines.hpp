#pragma once

#include <string>
#include <vector>

namespace drover::modules {

/// Each keeps its newline; the last may have none.
std::vector<std::string> whole_lines(std::string_view text);

/// Without their endings, which are LF, CRLF or CR.
std::vector<std::string> bare_lines(std::string_view text);

/// CRLF and CR become LF.
std::string with_lf_endings(std::string_view text);

std::string_view without_line_ending(std::string_view line);

/// What is between runs of white space.
std::vector<std::string> words_of(std::string_view text);

}  // namespace drover::modules
