#include "base/yaml_scalars.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <string>

#include "base/text.hpp"

namespace drover::yaml {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view grouped_digits = "0123456789_";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == text.npos;
}

bool has_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+');
}

std::string_view without_sign(std::string_view text) {
  return has_sign(text) ? text.substr(1) : text;
}

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

/// "1_000"
bool is_decimal(std::string_view text) {
  return !text.empty() && !text.starts_with('_') && has_only(text, grouped_digits);
}

/// "190:20:30", or only its first part.
bool is_base_60(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (!is_decimal(text.substr(0, colon))) return false;
  if (colon == text.npos) return true;
  return std::ranges::all_of(split(text.substr(colon + 1), ':'), [](const std::string& part) {
    return has_only(part, decimal_digits) &&
           (part.size() == 1 || (part.size() == 2 && part.front() <= '5'));
  });
}

bool is_integer(std::string_view text) {
  text = without_sign(text);
  const auto has_digits_after_prefix = [&](std::string_view digits) {
    return has_only(text.substr(2), digits) && !has_only(text.substr(2), "_");
  };
  if (text.starts_with("0b")) return has_digits_after_prefix("01_");
  if (text.starts_with("0x")) return has_digits_after_prefix("0123456789abcdefABCDEF_");
  if (text.starts_with('0')) return has_only(text, "01234567_");
  return is_base_60(text);
}

bool is_infinity(std::string_view text) {
  return is_one_of(without_sign(text), {".inf", ".Inf", ".INF"});
}

bool is_not_a_number(std::string_view text) {
  return is_one_of(text, {".nan", ".NaN", ".NAN"});
}

/// A real needs a point, and its exponent a sign: "1e3" and "1.0e3" are text.
bool is_real(std::string_view text) {
  if (is_infinity(text) || is_not_a_number(text)) return true;
  const std::size_t point = text.find('.');
  if (point == text.npos) return false;

  const std::string_view whole = text.substr(0, point);
  std::string_view fraction = text.substr(point + 1);
  if (const std::size_t e = fraction.find_first_of("eE"); e != fraction.npos) {
    const std::string_view exponent = fraction.substr(e + 1);
    if (!has_sign(exponent) || exponent.size() == 1) return false;
    if (!has_only(exponent.substr(1), decimal_digits) || whole.find(':') != whole.npos)
      return false;
    fraction = fraction.substr(0, e);
  }
  if (whole.empty()) return is_decimal(fraction);
  return has_only(fraction, grouped_digits) && is_base_60(without_sign(whole));
}

}  // namespace

Type type_of_plain(std::string_view text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Type::null;
  if (read_boolean(text).has_value()) return Type::boolean;
  if (is_integer(text)) return Type::integer;
  return is_real(text) ? Type::real : Type::string;
}

std::optional<bool> read_boolean(std::string_view text) {
  if (is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON"})) return true;
  if (is_one_of(text, {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF"})) {
    return false;
  }
  return std::nullopt;
}

std::optional<std::int64_t> read_integer(std::string_view text) {
  std::string digits = without_underscores(without_sign(text));
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0b") || digits.starts_with("0x")) {
    base = digits[1] == 'b' ? 2 : 16;
    digits.erase(0, 2);
  }

  // Each part takes the sign, so that the lowest integer can be read too.
  const std::string sign = text.starts_with('-') ? "-" : "";
  std::int64_t total = 0;
  for (const std::string& part : split(digits, ':')) {
    const std::string number = sign + part;
    std::int64_t value = 0;
    const auto read = std::from_chars(number.data(), number.data() + number.size(), value, base);
    if (read.ec != std::errc{} || __builtin_mul_overflow(total, 60, &total) ||
        __builtin_add_overflow(total, value, &total)) {
      return std::nullopt;
    }
  }
  return total;
}

double read_real(std::string_view text) {
  if (is_not_a_number(text)) return std::numeric_limits<double>::quiet_NaN();
  const double sign = text.starts_with('-') ? -1 : 1;
  if (is_infinity(text)) return sign * std::numeric_limits<double>::infinity();

  double total = 0;
  for (const std::string& part : split(without_underscores(without_sign(text)), ':')) {
    total = total * 60 + std::strtod(part.c_str(), nullptr);
  }
  return sign * total;
}

}  // namespace drover::yaml
