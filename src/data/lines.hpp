#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace drover::data {

/// Without their endings, which are LF, CRLF or CR.
inline std::vector<std::string> bare_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const auto is_ending = [](char letter) { return letter == '\n' || letter == '\r'; };
    lines.emplace_back(text.begin(), std::ranges::find_if(text, is_ending));
    text.remove_prefix(lines.back().size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

}  // namespace drover::data
