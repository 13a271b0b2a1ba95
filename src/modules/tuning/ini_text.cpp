#include "modules/tuning/ini_text.hpp"

#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::modules {
namespace {

using IniLines = std::vector<std::string>;

std::string_view after_ini_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

bool is_ini_comment(std::string_view line) {
  return after_ini_blanks(line).find_first_of("#;") == 0;
}

bool has_ini_value(const std::vector<std::string>& values, std::string_view value) {
  return std::ranges::count(values, value) > 0;
}

/// What the line gives the option, even in a comment; empty if it is there without a value.
std::optional<std::string> ini_value_in(std::string_view line, std::string_view option) {
  line = after_ini_blanks(line);
  if (is_ini_comment(line) && !line.starts_with(option)) line = after_ini_blanks(line.substr(1));
  if (!line.starts_with(option)) return std::nullopt;
  line = after_ini_blanks(line.substr(option.size()));
  if (line.empty()) return "";
  if (!line.starts_with('=')) return std::nullopt;
  return std::string(after_ini_blanks(line.substr(1)));
}

/// As `ini_value_in`, but not from a comment, unless the option's own name starts like one.
std::optional<std::string> active_ini_value_in(std::string_view line, std::string_view option) {
  if (!after_ini_blanks(line).starts_with(option)) return std::nullopt;
  return ini_value_in(line, option);
}

bool meets_ini_conditions(std::span<const std::string> lines, const IniEdit& edit) {
  return std::ranges::all_of(edit.section_has_values, [&](const IniCondition& condition) {
    return std::ranges::any_of(lines, [&](const std::string& line) {
      const std::optional<std::string> value = ini_value_in(line, condition.option);
      return value && (condition.values.empty() || has_ini_value(condition.values, *value));
    });
  });
}

bool opens_ini_section(std::string_view line, const std::string& section) {
  const std::string name = trim(section);
  line = after_ini_blanks(line.substr(1));
  return line.starts_with(name) && after_ini_blanks(line.substr(name.size())).starts_with(']');
}

/// With its heading, if it has one.
std::optional<std::span<std::string>> find_ini_section(IniLines& lines, const IniEdit& edit) {
  const auto next_heading = [&](IniLines::iterator from) {
    return std::find_if(from, lines.end(), [](const auto& line) { return line.starts_with('['); });
  };
  auto heading = next_heading(lines.begin());
  if (edit.section.empty()) {
    const std::span<std::string> top(lines.begin(), heading);
    return meets_ini_conditions(top, edit) ? std::optional(top) : std::nullopt;
  }
  while (heading != lines.end()) {
    const auto end = next_heading(heading + 1);
    const std::span<std::string> section(heading, end);
    if (opens_ini_section(*heading, edit.section) && meets_ini_conditions(section, edit)) {
      return section;
    }
    heading = end;
  }
  return std::nullopt;
}

std::string ini_line(const IniEdit& edit, const std::string& option, const std::string& value) {
  if (value.empty() && edit.allow_no_value) return option;
  return option + (edit.no_extra_spaces ? "=" : " = ") + value;
}

/// Gives an option its values within one section's lines.
class IniOptionSetter {
 public:
  IniOptionSetter(IniLines& lines, const IniEdit& edit)
      : lines_(lines), edit_(edit), missing_(edit.values) {}

  std::optional<std::string> run() {
    const std::vector<std::size_t> others = keep_wanted_lines();
    if (edit_.exclusive && !edit_.allow_no_value) reuse_or_remove(others);
    add_missing();
    return message_;
  }

 private:
  /// Returns the option's other lines.
  std::vector<std::size_t> keep_wanted_lines() {
    std::vector<std::size_t> others;
    for (std::size_t at = 0; at < lines_.size(); ++at) {
      const auto value = edit_.modify_inactive_option
                             ? ini_value_in(lines_[at], edit_.option)
                             : active_ini_value_in(lines_[at], edit_.option);
      if (!value) continue;
      if (std::erase(missing_, *value) > 0) {
        rewrite(at, ini_line(edit_, edit_.option, *value));
      } else if (lacks_bare_option_) {
        rewrite(at, edit_.option);
        lacks_bare_option_ = false;
      } else {
        others.push_back(at);
      }
    }
    return others;
  }

  void reuse_or_remove(const std::vector<std::size_t>& others) {
    std::ptrdiff_t removed = 0;
    for (const std::size_t at : others) {
      if (missing_.empty()) {
        lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(at) - removed++);
        message_ = "option changed";
      } else {
        rewrite(at, ini_line(edit_, edit_.option, missing_.front()));
        missing_.erase(missing_.begin());
      }
    }
  }

  void add_missing() {
    IniLines added;
    for (const std::string& value : missing_) added.push_back(ini_line(edit_, edit_.option, value));
    if (lacks_bare_option_) added.push_back(edit_.option);
    if (added.empty()) return;
    // Comments at the end of a section are usually about the next.
    const auto last =
        std::ranges::find_if(lines_.rbegin(), lines_.rend(), [](const std::string& line) {
          return !after_ini_blanks(line).empty() && !is_ini_comment(line);
        });
    lines_.insert(last.base(), added.begin(), added.end());
    message_ = "option added";
  }

  void rewrite(std::size_t at, const std::string& line) {
    const bool means_the_same =
        active_ini_value_in(lines_[at], edit_.option) == ini_value_in(line, edit_.option);
    if (lines_[at] == line || (edit_.ignore_spaces && means_the_same)) return;
    lines_[at] = line;
    message_ = "option changed";
  }

  IniLines& lines_;
  const IniEdit& edit_;
  std::vector<std::string> missing_;
  bool lacks_bare_option_ = edit_.allow_no_value && edit_.values.empty();
  std::optional<std::string> message_;
};

std::optional<std::string> edit_ini_section(IniLines& lines, const IniEdit& edit) {
  if (edit.is_present) {
    return edit.option.empty() ? std::nullopt : IniOptionSetter(lines, edit).run();
  }
  const auto is_unwanted = [&](const std::string& line) {
    if (edit.option.empty()) return true;
    const std::optional<std::string> value = active_ini_value_in(line, edit.option);
    return value && (edit.exclusive || has_ini_value(edit.values, *value));
  };
  if (std::erase_if(lines, is_unwanted) == 0) return std::nullopt;
  return edit.option.empty() ? "section removed" : "option changed";
}

/// With what `section_has_values` asks for, so that it is found the next time.
std::string add_ini_section(IniLines& lines, const IniEdit& edit) {
  lines.push_back('[' + edit.section + ']');
  std::vector<std::string> values = edit.values;
  for (const auto& [option, required] : edit.section_has_values) {
    for (const std::string& value : required) {
      if (option != edit.option) {
        lines.push_back(ini_line(edit, option, value));
      } else if (!edit.exclusive && !has_ini_value(values, value)) {
        values.push_back(value);
      }
    }
    if (option != edit.option && required.empty() && edit.allow_no_value) lines.push_back(option);
  }
  if (edit.option.empty()) return "only section added";
  for (const std::string& value : values) lines.push_back(ini_line(edit, edit.option, value));
  if (values.empty()) lines.push_back(edit.option);
  return "section and option added";
}

}  // namespace

std::optional<std::string> edit_ini_lines(std::vector<std::string>& lines, const IniEdit& edit) {
  const std::optional<std::span<std::string>> found = find_ini_section(lines, edit);
  if (!found) {
    if (!edit.is_present) return std::nullopt;
    if (!edit.section.empty()) return add_ini_section(lines, edit);
    throw Error(ErrorKind::not_found, "the lines before the first section lack section_has_values")
        .with_hint("name a section, which can then be added");
  }
  IniLines section(found->begin(), found->end());
  std::optional<std::string> message = edit_ini_section(section, edit);
  const auto start = lines.begin() + (found->data() - lines.data());
  lines.insert(lines.erase(start, start + std::ssize(*found)), section.begin(), section.end());
  return message;
}

}  // namespace drover::modules
