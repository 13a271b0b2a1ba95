#pragma once

#include <optional>
#include <string>

namespace drover::modules {

// Lists of apt's sources in the style of one line each. A source is written here with single spaces
// between its words.

struct AptSourceLine {
  std::string source;
  std::string comment;  ///< After the source, without its "#".
  bool is_enabled = true;
};

/// None if the line holds no source, not even one that is commented out.
std::optional<AptSourceLine> parse_apt_source_line(std::string_view line);

/// Where the list has the source commented out, it is enabled. None if it is not there at all.
std::optional<std::string> with_apt_source_enabled(std::string_view list,
                                                   const std::string& source);

/// A line that has it commented out stays.
std::string without_apt_source(std::string_view list, const std::string& source);

/// The name that Ansible gives a new list, from the source's address and without ".list".
std::string apt_list_name(const std::string& source);

}  // namespace drover::modules
