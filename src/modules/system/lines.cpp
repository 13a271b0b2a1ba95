#include "modules/system/lines.hpp"

#include <algorithm>

namespace drover::modules {

std::vector<std::string> whole_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.emplace_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return lines;
}

std::string with_lf_endings(std::string_view text) {
  std::string changed;
  changed.reserve(text.size());
  char previous = '\0';
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') changed += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return changed;
}

std::string_view without_line_ending(std::string_view line) {
  return line.substr(0, line.find_last_not_of("\r\n") + 1);
}

std::vector<std::string> words_of(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  std::vector<std::string> words;
  for (std::size_t begin = text.find_first_not_of(space); begin != text.npos;) {
    const std::size_t end = text.find_first_of(space, begin);
    words.emplace_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(space, end);
  }
  return words;
}

}  // namespace drover::modules
