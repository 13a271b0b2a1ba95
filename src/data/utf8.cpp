#include "data/utf8.hpp"

#include <array>
#include <bit>

namespace drover::data {
namespace {

constexpr char32_t escaped_byte_base = 0xDC00;

bool is_surrogate(char32_t point) {
  return point >= 0xD800 && point <= 0xDFFF;
}

}  // namespace

char32_t take_code_point(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(first));
  bool is_valid = length >= 2 && length <= 4 && length <= text.size();
  char32_t point = first & (0x7FU >> length);
  for (std::size_t index = 1; is_valid && index < length; ++index) {
    const auto byte = static_cast<unsigned char>(text[index]);
    is_valid = (byte & 0xC0U) == 0x80;
    point = (point << 6U) | (byte & 0x3FU);
  }
  static constexpr std::array<char32_t, 5> lowest{0, 0, 0x80, 0x800, 0x10000};
  if (is_valid && point >= lowest[length] && point <= 0x10FFFF && !is_surrogate(point)) {
    text.remove_prefix(length);
    return point;
  }
  text.remove_prefix(1);
  return first < 0x80 ? first : escaped_byte_base + first;
}

void append_code_point(std::string& text, char32_t point) {
  if (point < 0x80 || (point >= escaped_byte_base + 0x80 && point <= escaped_byte_base + 0xFF)) {
    text += static_cast<char>(point & 0xFFU);
    return;
  }
  if (is_surrogate(point) || point > 0x10FFFF) point = 0xFFFD;
  unsigned following = 3;
  if (point < 0x10000) following = point < 0x800 ? 1 : 2;
  text += static_cast<char>((0xFF80U >> following) | (point >> (6 * following)));
  while (following-- > 0) text += static_cast<char>(0x80U | ((point >> (6 * following)) & 0x3FU));
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (static_cast<unsigned char>(text.front()) < 0x80) {
      text.remove_prefix(1);
    } else if (is_surrogate(take_code_point(text))) {
      return false;
    }
  }
  return true;
}

}  // namespace drover::data
