#pragma once

// What this folder's readers and writers share.

#include <optional>
#include <string_view>

namespace drover::data {

constexpr int deepest_value = 200;

/// Throws `limit` past `deepest_value`. That also stops the walk of a list that contains itself.
void check_depth(int depth);

/// Removes the prefix, if the text has it.
bool take_prefix(std::string_view& text, std::string_view prefix);

/// Removes and returns the longest prefix made of these characters.
std::string_view take_any_of(std::string_view& text, std::string_view characters);

/// Removes exactly `count` digits of the base, or nothing.
std::optional<char32_t> take_digits(std::string_view& text, std::size_t count, int base);

/// Removes "x41", "u0041" or "U00000041", as they follow a backslash.
std::optional<char32_t> take_hex_escape(std::string_view& text);

/// What Python means by a backslash and this letter, as in "\n" and "\\".
std::optional<char> simple_escape(char letter);

}  // namespace drover::data
