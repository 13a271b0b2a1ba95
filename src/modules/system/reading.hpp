#pragma once

// Lenient readers, for the files of /proc, /sys and /etc and for what tools print.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace drover::modules {

/// A file of one value, without the space around it. Empty if it cannot be read.
std::string value_in(const std::string& path);

/// Lines of a name, the separator and a value, which may be in quotes. The first of a name counts.
std::map<std::string, std::string> settings_in(std::string_view text, char separator = '=');

/// The integer that the text starts with, or 0.
std::int64_t leading_number(const std::string& text);

/// Empty if there is no such folder.
std::vector<std::string> names_if_any(const std::string& folder);

}  // namespace drover::modules
