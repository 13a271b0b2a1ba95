#pragma once

#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

/// An option with any of these values; with none listed, with any value at all.
struct IniCondition {
  std::string option;
  std::vector<std::string> values;
};

/// What `ini_file` is asked to do. The names are those of its options.
struct IniEdit {
  std::string section;  ///< Empty for the lines before the first section.
  std::vector<IniCondition> section_has_values;
  std::string option;  ///< Empty for the section itself.
  std::vector<std::string> values;
  bool is_present = true;
  bool exclusive = true;
  bool allow_no_value = false;
  bool no_extra_spaces = false;
  bool ignore_spaces = false;
  bool modify_inactive_option = true;
};

/// Changes the lines, which have no endings. Returns the result's `msg`, or none if they were
/// right.
std::optional<std::string> edit_ini_lines(std::vector<std::string>& lines, const IniEdit& edit);

}  // namespace drover::modules
