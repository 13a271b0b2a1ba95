#pragma once

#include <string>
#include <string_view>

namespace drover::data {

// As with Python's "surrogateescape", a byte that is not UTF-8 is the code point 0xDC00 + byte.

/// Removes the first code point from text that is not empty.
char32_t take_code_point(std::string_view& text);
void append_code_point(std::string& text, char32_t point);

bool is_utf8(std::string_view text);

}  // namespace drover::data
