#include "jinja/python/text.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cwctype>

#include "base/text.hpp"
#include "data/utf8.hpp"
#include "jinja/limits.hpp"

namespace drover::jinja::python {

namespace {

locale_t unicode() {
  static locale_t locale = [] {
    locale_t found = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return found ? found : newlocale(LC_CTYPE_MASK, "C", nullptr);
  }();
  return locale;
}

/// Without blanks around it, a plus sign, or underscores between its digits; in lower case.
std::string bare_number(std::string_view written) {
  std::string text = to_lower(trim(written));
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    const auto is_part = [&](std::size_t index) {
      return std::isalnum(static_cast<unsigned char>(text[index])) != 0;
    };
    if (text[at] == '_' && is_part(at - 1) && is_part(at + 1)) text.erase(at, 1);
  }
  return text;
}

}  // namespace

std::u32string decode(std::string_view text) {
  std::u32string letters;
  letters.reserve(text.size());
  while (!text.empty()) letters += data::take_code_point(text);
  return letters;
}

std::string encode(char32_t letter) {
  std::string bytes;
  data::append_code_point(bytes, letter);
  return bytes;
}

std::string encode(std::u32string_view letters) {
  std::string text;
  text.reserve(letters.size());
  for (const char32_t letter : letters) data::append_code_point(text, letter);
  return text;
}

std::size_t length(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) data::take_code_point(text);
  return count;
}

bool is_space(char32_t letter) {
  constexpr std::u32string_view beyond_the_c_library = U"\x1C\x1D\x1E\x1F\x85\xA0\x2007\x202F";
  return iswspace_l(letter, unicode()) != 0 ||
         beyond_the_c_library.find(letter) != std::u32string_view::npos;
}

bool is_digit(char32_t letter) {
  return letter >= '0' && letter <= '9';
}

bool is_letter(char32_t letter) {
  return iswalpha_l(letter, unicode()) != 0;
}

bool is_upper(char32_t letter) {
  return iswupper_l(letter, unicode()) != 0;
}

bool is_lower(char32_t letter) {
  return iswlower_l(letter, unicode()) != 0;
}

char32_t upper(char32_t letter) {
  return towupper_l(letter, unicode());
}

char32_t lower(char32_t letter) {
  return towlower_l(letter, unicode());
}

std::string upper(std::string_view text) {
  std::string result;
  for (const char32_t letter : decode(text))
    result += letter == U'ß' ? "SS" : encode(upper(letter));
  return result;
}

std::string lower(std::string_view text) {
  std::string result;
  for (const char32_t letter : decode(text)) result += encode(lower(letter));
  return result;
}

std::string replace(std::string_view text, std::string_view old, std::string_view fresh,
                    std::int64_t count) {
  std::string result;
  for (; count != 0; --count) {
    const std::size_t found = text.find(old);
    if (found == std::string_view::npos) break;
    result.append(text.substr(0, found)).append(fresh);
    check_text_size(static_cast<double>(result.size()));
    text.remove_prefix(found + old.size());
    if (!old.empty()) continue;
    if (text.empty()) break;
    result += encode(data::take_code_point(text));
  }
  return result.append(text);
}

std::string repeat(std::string_view text, std::int64_t count) {
  check_text_size(static_cast<double>(text.size()) * static_cast<double>(count));
  std::string result;
  for (; count > 0 && !text.empty(); --count) result += text;
  return result;
}

std::vector<std::string> split_lines(std::string_view text, bool keeps_ends) {
  constexpr std::u32string_view breaks = U"\n\r\v\f\x1C\x1D\x1E\x85\x2028\x2029";
  std::vector<std::string> lines;
  const char* start = text.begin();
  while (!text.empty()) {
    const char* end = text.begin();
    const char32_t letter = data::take_code_point(text);
    if (breaks.find(letter) == std::u32string_view::npos) continue;
    if (letter == '\r' && text.starts_with('\n')) text.remove_prefix(1);
    lines.emplace_back(start, keeps_ends ? text.begin() : end);
    start = text.begin();
  }
  if (start != text.end()) lines.emplace_back(start, text.end());
  return lines;
}

std::optional<Digits> digits_of(std::string_view text, int base) {
  Digits digits{.text = bare_number(text), .base = base};
  digits.is_negative = digits.text.starts_with('-');
  if (digits.is_negative) digits.text.erase(0, 1);
  for (const auto& [prefix, its_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if ((digits.base == 0 || digits.base == its_base) && digits.text.starts_with(prefix)) {
      digits.text.erase(0, 2);
      digits.base = its_base;
    }
  }
  if (digits.base == 0) digits.base = digits.text.starts_with('0') ? 1 : 10;  // "00", but not "01".
  if (base < 0 || base == 1 || base > 36 || digits.text.empty()) return std::nullopt;
  constexpr std::string_view all = "0123456789abcdefghijklmnopqrstuvwxyz";
  if (digits.text.find_first_not_of(all.substr(0, digits.base)) != all.npos) return std::nullopt;
  digits.base = std::max(digits.base, 2);
  return digits;
}

std::optional<std::int64_t> parse_int(std::string_view text, int base) {
  const std::optional<Digits> digits = digits_of(text, base);
  if (!digits) return std::nullopt;
  const std::string whole = (digits->is_negative ? "-" : "") + digits->text;
  std::int64_t number = 0;
  const auto read =
      std::from_chars(whole.data(), whole.data() + whole.size(), number, digits->base);
  return read.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<double> parse_float(std::string_view text) {
  const std::string digits = bare_number(text);
  double number = 0;
  const char* end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, number);
  if (read.ec == std::errc::invalid_argument || read.ptr != end || digits.ends_with(')')) {
    return std::nullopt;
  }
  return read.ec == std::errc() ? number : std::strtod(digits.c_str(), nullptr);
}

}  // namespace drover::jinja::python
