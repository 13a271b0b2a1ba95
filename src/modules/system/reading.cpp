#include "modules/system/reading.hpp"

#include <cstdlib>

#include "base/text.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

std::string value_in(const std::string& path) {
  return trim(read_if_possible(path));
}

std::map<std::string, std::string> settings_in(std::string_view text, char separator) {
  std::map<std::string, std::string> settings;
  for (const std::string& line : bare_lines(text)) {
    const std::size_t at = line.find(separator);
    if (at == line.npos || line.starts_with('#')) continue;
    std::string value = trim(line.substr(at + 1));
    if (value.size() > 1 && value.find_first_of("\"'") == 0 && value.back() == value.front()) {
      value = value.substr(1, value.size() - 2);
    }
    settings.emplace(trim(line.substr(0, at)), std::move(value));
  }
  return settings;
}

std::int64_t leading_number(const std::string& text) {
  return std::strtoll(text.c_str(), nullptr, 10);
}

std::vector<std::string> names_if_any(const std::string& folder) {
  return is_readable(folder) ? names_in(folder) : std::vector<std::string>();
}

}  // namespace drover::modules
