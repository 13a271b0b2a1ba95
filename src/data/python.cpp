#include "data/python.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "data/date.hpp"
#include "data/scanning.hpp"
#include "data/utf8.hpp"

namespace drover::data {
namespace {

/// Python asks the Unicode database. These are its controls, odd spaces and invisible marks.
bool is_printable(char32_t point) {
  using Range = std::pair<char32_t, char32_t>;
  static constexpr std::array hidden{
      Range{0, 0x1F},          Range{0x7F, 0xA0},       Range{0xAD, 0xAD},
      Range{0x1680, 0x1680},   Range{0x2000, 0x200F},   Range{0x2028, 0x202F},
      Range{0x205F, 0x206F},   Range{0x3000, 0x3000},   Range{0xD800, 0xF8FF},
      Range{0xFEFF, 0xFEFF},   Range{0xFFF0, 0xFFFB},   Range{0xFFFE, 0xFFFF},
      Range{0xE0000, 0xE00FF}, Range{0xF0000, 0x10FFFF}};
  return std::ranges::none_of(
      hidden, [&](const Range& range) { return point >= range.first && point <= range.second; });
}

std::string escaped_for_repr(std::uint32_t point) {
  if (point == '\n') return "\\n";
  if (point == '\r') return "\\r";
  if (point == '\t') return "\\t";
  if (point < 0x100) return fmt::format("\\x{:02x}", point);
  return point < 0x10000 ? fmt::format("\\u{:04x}", point) : fmt::format("\\U{:08x}", point);
}

void append_string_repr(std::string& out, std::string_view text) {
  const char quote = text.find('\'') != text.npos && text.find('"') == text.npos ? '"' : '\'';
  out += quote;
  while (!text.empty()) {
    if (text.front() == quote || text.front() == '\\') out += '\\';
    const char32_t point = take_code_point(text);
    if (is_printable(point)) {
      append_code_point(out, point);
    } else {
      out += escaped_for_repr(point);
    }
  }
  out += quote;
}

std::string real_repr(double number) {
  std::string text = fmt::format("{}", number);
  if (text == "-nan") return "nan";
  return text.find_first_of(".en") == text.npos ? text + ".0" : text;
}

void append_repr(std::string& out, const Value& value, int depth) {
  check_depth(depth);
  const char* separator = "";
  switch (value.type()) {
    case Value::Type::none:
      out += "None";
      return;
    case Value::Type::boolean:
      out += value.as_bool() ? "True" : "False";
      return;
    case Value::Type::integer:
      out += std::to_string(value.as_int());
      return;
    case Value::Type::real:
      out += real_repr(value.as_real());
      return;
    case Value::Type::string:
      return append_string_repr(out, value.as_string());
    case Value::Type::object:
      return append_repr(out, value.as_object().plain(), depth + 1);
    case Value::Type::list:
      out += value.is_tuple() ? '(' : '[';
      for (const Value& item : value.as_list()) {
        out += std::exchange(separator, ", ");
        append_repr(out, item, depth + 1);
      }
      if (value.is_tuple() && value.as_list().size() == 1) out += ',';
      out += value.is_tuple() ? ')' : ']';
      return;
    case Value::Type::dict:
      out += '{';
      for (const auto& [key, item] : value.as_dict()) {
        out += std::exchange(separator, ", ");
        append_repr(out, key, depth + 1);
        out += ": ";
        append_repr(out, item, depth + 1);
      }
      out += '}';
  }
}

/// A long double holds every 64-bit integer exactly.
std::optional<long double> number_to_compare(const Value& value) {
  if (value.is_bool()) return value.as_bool() ? 1 : 0;
  if (value.is_int()) return static_cast<long double>(value.as_int());
  if (value.is_real()) return value.as_real();
  return std::nullopt;
}

std::partial_ordering compare_at(const Value& left, const Value& right, int depth) {
  check_depth(depth);
  if (left.is_object()) return compare_at(left.as_object().plain(), right, depth + 1);
  if (right.is_object()) return compare_at(left, right.as_object().plain(), depth + 1);
  if (left.is_string() && right.is_string()) return left.as_string() <=> right.as_string();
  const auto left_number = number_to_compare(left);
  const auto right_number = number_to_compare(right);
  if (left_number && right_number) return *left_number <=> *right_number;
  if (!left.is_list() || !right.is_list()) {
    throw Error(ErrorKind::invalid, "'<' not supported between instances of '{}' and '{}'",
                left.type_name(), right.type_name());
  }
  const List& ours = left.as_list();
  const List& theirs = right.as_list();
  const auto differing = std::ranges::mismatch(ours, theirs);
  if (differing.in1 == ours.end() || differing.in2 == theirs.end()) {
    return ours.size() <=> theirs.size();
  }
  return compare_at(*differing.in1, *differing.in2, depth + 1);
}

char take_shell_character(std::string_view& text, const char* missing) {
  if (text.empty()) throw Error(ErrorKind::invalid, "No {}", missing);
  const char letter = text.front();
  text.remove_prefix(1);
  return letter;
}

void take_shell_quoted(std::string_view& text, char quote, std::string& word) {
  for (;;) {
    const char letter = take_shell_character(text, "closing quotation");
    if (letter == quote) return;
    const bool escapes =
        quote == '"' && letter == '\\' && (text.starts_with('"') || text.starts_with('\\'));
    word += escapes ? take_shell_character(text, "escaped character") : letter;
  }
}

}  // namespace

std::string to_str(const Value& value) {
  if (value.is_string()) return value.as_string();
  if (const auto* date = value.object_of<Date>()) return date->printed();
  return value.is_object() ? to_str(value.as_object().plain()) : to_repr(value);
}

std::string to_repr(const Value& value) {
  std::string out;
  append_repr(out, value, 0);
  return out;
}

bool is_truthy(const Value& value) {
  switch (value.type()) {
    case Value::Type::none:
      return false;
    case Value::Type::boolean:
      return value.as_bool();
    case Value::Type::integer:
      return value.as_int() != 0;
    case Value::Type::real:
      return value.as_real() != 0;
    case Value::Type::string:
      return !value.as_string().empty();
    case Value::Type::list:
      return !value.as_list().empty();
    case Value::Type::dict:
      return !value.as_dict().empty();
    case Value::Type::object:
      break;
  }
  return is_truthy(value.as_object().plain());
}

std::partial_ordering compare(const Value& left, const Value& right) {
  return compare_at(left, right, 0);
}

std::optional<bool> to_flag(const Value& value) {
  if (value.is_object()) return to_flag(value.as_object().plain());
  if (value == Value(1)) return true;
  if (value == Value(0)) return false;
  if (!value.is_string()) return std::nullopt;
  const std::string word = to_lower(trim(value.as_string()));
  for (const char* yes : {"y", "yes", "on", "1", "true", "t"}) {
    if (word == yes) return true;
  }
  for (const char* no : {"n", "no", "off", "0", "false", "f"}) {
    if (word == no) return false;
  }
  return std::nullopt;
}

std::vector<std::string> split_like_shell(std::string_view text, bool with_comments) {
  std::vector<std::string> words;
  bool in_word = false;
  while (!text.empty()) {
    if (with_comments && text.front() == '#') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (!take_any_of(text, " \t\r\n").empty()) {
      in_word = false;
    } else {
      if (!std::exchange(in_word, true)) words.emplace_back();
      const char letter = take_shell_character(text, "word");
      if (letter == '"' || letter == '\'') {
        take_shell_quoted(text, letter, words.back());
      } else {
        words.back() += letter == '\\' ? take_shell_character(text, "escaped character") : letter;
      }
    }
  }
  return words;
}

std::string quote_like_shell(std::string_view word) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
  if (!word.empty() && word.find_first_not_of(safe) == word.npos) return std::string(word);
  return "'" + join(split(word, '\''), R"('"'"')") + "'";
}

}  // namespace drover::data
