#include "data/regex_syntax.hpp"

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "data/regex.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

Error bad_escape(std::string_view rest, const char* where) {
  return {ErrorKind::invalid, "bad escape \\{} in the {}", rest.substr(0, 1), where};
}

bool starts_with_letter(std::string_view text) {
  return std::isalpha(static_cast<unsigned char>(text.front())) != 0;
}

class PatternTranslator {
 public:
  PatternTranslator(std::string_view pattern, bool for_bytes)
      : rest_(pattern), for_bytes_(for_bytes) {}

  TranslatedPattern translate() && {
    while (!rest_.empty()) {
      if (take_prefix(rest_, "\\")) {
        translate_escape();
      } else if (rest_.starts_with('[')) {
        translate_class();
      } else if (rest_.starts_with("(?#")) {
        copy_through(')');
      } else if (is_verbose_ && rest_.starts_with('#')) {
        copy_through('\n');
      } else if (take_prefix(rest_, "(?")) {
        translate_flags();
      } else if (is_at_open_repeat()) {
        copy(1);
        out_.text += '0';
      } else {
        copy(1);
      }
    }
    return std::move(out_);
  }

 private:
  void copy(std::size_t count) {
    out_.text += rest_.substr(0, count);
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void copy_through(char last) { copy(std::min(rest_.find(last), rest_.size()) + 1); }

  /// "{,3}"
  bool is_at_open_repeat() const {
    std::string_view ahead = rest_;
    if (!take_prefix(ahead, "{,")) return false;
    take_any_of(ahead, "0123456789");
    return ahead.starts_with('}');
  }

  void translate_escape() {
    const bool is_one_byte = rest_.starts_with('x');
    if (const auto point = take_hex_escape(rest_)) {
      if (for_bytes_ && !is_one_byte && *point >= 0x80) return append_code_point(out_.text, *point);
      out_.text += fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(*point));
    } else if (take_prefix(rest_, "Z")) {
      out_.text += "\\z";
    } else if (take_prefix(rest_, "v")) {
      out_.text += "\\x0b";
    } else if (rest_.empty() || (starts_with_letter(rest_) &&
                                 rest_.substr(0, 1).find_first_of("abfnrtABdDsSwWz") != 0)) {
      throw bad_escape(rest_, "regular expression");
    } else {
      out_.text += '\\';
      copy(1);
    }
  }

  /// Python has no "[:alpha:]", so what could begin one is escaped.
  void translate_class() {
    copy(rest_.starts_with("[^") ? 2 : 1);
    if (rest_.starts_with(']')) copy(1);
    while (!rest_.empty() && !rest_.starts_with(']')) {
      if (take_prefix(rest_, "\\")) {
        translate_escape();
        continue;
      }
      if (std::string_view("[:.=").find(rest_.front()) != rest_.npos) out_.text += '\\';
      copy(1);
    }
    copy(1);
  }

  void translate_flags() {
    out_.text += "(?";
    for (const char flag : take_any_of(rest_, "aiLmsux")) {
      if (flag == 'a') out_.is_ascii_only = true;
      if (flag == 'x') is_verbose_ = true;
      if (flag != 'a' && flag != 'u' && flag != 'L') out_.text += flag;
    }
  }

  std::string_view rest_;
  bool for_bytes_;
  bool is_verbose_ = false;
  TranslatedPattern out_;
};

/// "\0", "\07" and "\101" are characters; "\1" and "\12" are groups.
std::optional<char32_t> take_octal_in_replacement(std::string_view& rest) {
  const std::size_t digits = std::min({rest.find_first_not_of("01234567"), rest.size(), 3UL});
  return digits == 3 || rest.starts_with('0') ? take_digits(rest, digits, 8) : std::nullopt;
}

std::optional<std::size_t> take_group_reference(std::string_view& rest,
                                                const std::map<std::string, std::size_t>& names) {
  if (const auto number = take_digits(rest, 2, 10)) return number;
  if (const auto number = take_digits(rest, 1, 10)) return number;
  if (!rest.starts_with("g<") || rest.find('>') == rest.npos) return std::nullopt;

  const std::string name(rest.substr(2, rest.find('>') - 2));
  rest.remove_prefix(name.size() + 3);
  if (const auto number = parse_integer(name)) return static_cast<std::size_t>(*number);
  if (names.contains(name)) return names.at(name);
  throw Error(ErrorKind::invalid, "unknown group name '{}' in the replacement", name)
      .with_nearest(name, keys_of(names));
}

/// Removes one element, other than a star, from the pattern, and tells whether it matches.
bool take_glob_element(std::string_view& pattern, char32_t point) {
  if (take_prefix(pattern, "?")) return true;
  const bool is_negated = pattern.starts_with("[!");
  const std::size_t first = is_negated ? 2 : 1;
  const std::size_t end = pattern.starts_with('[') ? pattern.find(']', first + 1) : pattern.npos;
  if (end == pattern.npos) return take_code_point(pattern) == point;

  std::string_view members = pattern.substr(first, end - first);
  pattern.remove_prefix(end + 1);
  while (!members.empty()) {
    const char32_t low = take_code_point(members);
    const bool is_range = members.size() > 1 && take_prefix(members, "-");
    const char32_t high = is_range ? take_code_point(members) : low;
    if (point >= low && point <= high) return !is_negated;
  }
  return is_negated;
}

}  // namespace

TranslatedPattern translate_pattern(std::string_view pattern, bool for_bytes) {
  return PatternTranslator(pattern, for_bytes).translate();
}

std::vector<ReplacementPiece> parse_replacement(std::string_view replacement,
                                                std::size_t group_count,
                                                const std::map<std::string, std::size_t>& names) {
  std::vector<ReplacementPiece> pieces(1);
  for (std::string_view rest = replacement; !rest.empty();) {
    std::string& text = pieces.back().text;
    if (!take_prefix(rest, "\\")) {
      text += rest.front();
      rest.remove_prefix(1);
    } else if (const auto point = take_octal_in_replacement(rest)) {
      append_code_point(text, *point);
    } else if (const auto group = take_group_reference(rest, names)) {
      if (*group > group_count) {
        throw Error(ErrorKind::invalid, "invalid group reference {} in the replacement", *group)
            .with_hint("before a digit, write a group as \\g<1>");
      }
      pieces.back().group = group;
      pieces.emplace_back();
    } else if (const auto meant = rest.empty() ? std::nullopt : simple_escape(rest.front())) {
      text += *meant;
      rest.remove_prefix(1);
    } else if (rest.empty() || starts_with_letter(rest)) {
      throw bad_escape(rest, "replacement");
    } else {
      text += '\\';
    }
  }
  return pieces;
}

bool matches_glob(std::string_view text, std::string_view pattern) {
  // Only the latest star ever needs to take more.
  std::optional<std::string_view> after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (take_prefix(pattern, "*")) {
      after_star = pattern;
      text_after_star = text;
    } else if (pattern.empty() || !take_glob_element(pattern, take_code_point(text))) {
      if (!after_star) return false;
      take_code_point(text_after_star);
      text = text_after_star;
      pattern = *after_star;
    }
  }
  return pattern.find_first_not_of('*') == pattern.npos;
}

}  // namespace drover::data
