#pragma once

// Strings as Python sees them: sequences of characters, not of bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drover::jinja::python {

/// A byte that is not UTF-8 becomes a lone surrogate, which `encode` turns back into that byte.
std::u32string decode(std::string_view text);
std::string encode(std::u32string_view letters);
std::string encode(char32_t letter);
std::size_t length(std::string_view text);

bool is_space(char32_t letter);
bool is_digit(char32_t letter);
bool is_letter(char32_t letter);
bool is_upper(char32_t letter);
bool is_lower(char32_t letter);
char32_t upper(char32_t letter);
char32_t lower(char32_t letter);
std::string upper(std::string_view text);
std::string lower(std::string_view text);

/// A negative count replaces all.
std::string replace(std::string_view text, std::string_view old, std::string_view fresh,
                    std::int64_t count = -1);
std::string repeat(std::string_view text, std::int64_t count);
std::vector<std::string> split_lines(std::string_view text, bool keeps_ends = false);

struct Digits {
  std::string text;  ///< In lower case, with no sign, prefix or underscore.
  int base = 10;
  bool is_negative = false;
};

/// None for what `int(text, base)` refuses.
std::optional<Digits> digits_of(std::string_view text, int base);

/// `int(text, base)` and `float(text)`. None for what they refuse, and for more than 64 bits.
std::optional<std::int64_t> parse_int(std::string_view text, int base = 10);
std::optional<double> parse_float(std::string_view text);

}  // namespace drover::jinja::python
