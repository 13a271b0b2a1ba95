#include "data/scanning.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/error.hpp"

namespace drover::data {

void check_depth(int depth) {
  if (depth > deepest_value) {
    throw Error(ErrorKind::limit, "a value is nested more than {} deep", deepest_value);
  }
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_any_of(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<char32_t> take_digits(std::string_view& text, std::size_t count, int base) {
  if (count == 0 || text.size() < count) return std::nullopt;
  std::uint32_t number = 0;
  const char* begin = text.data();
  if (std::from_chars(begin, begin + count, number, base).ptr != begin + count) return std::nullopt;
  text.remove_prefix(count);
  return number;
}

std::optional<char32_t> take_hex_escape(std::string_view& text) {
  const std::size_t kind = text.empty() ? text.npos : std::string_view("xuU").find(text.front());
  if (kind == text.npos) return std::nullopt;
  std::string_view rest = text.substr(1);
  const auto point = take_digits(rest, 2U << kind, 16);
  if (point) text = rest;
  return point;
}

std::optional<char> simple_escape(char letter) {
  const std::size_t index = std::string_view("abfnrtv\\").find(letter);
  if (index == std::string_view::npos) return std::nullopt;
  return "\a\b\f\n\r\t\v\\"[index];
}

}  // namespace drover::data
