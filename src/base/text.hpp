#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drover {

/// Empty pieces are kept, so the result is never empty.
std::vector<std::string> split(std::string_view text, char separator);

template <typename Strings>
std::string join(const Strings& pieces, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& piece : pieces) {
    if (!first) text += separator;
    text += piece;
    first = false;
  }
  return text;
}

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
std::string_view without_bom(std::string_view text);

std::string trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);

/// The whole text as a decimal integer, or nothing.
std::optional<long long> parse_integer(std::string_view text);

/// The candidate that `given` is most likely a slip of the fingers for, if any is close.
std::optional<std::string> closest_match(std::string_view given,
                                         const std::vector<std::string>& candidates);

/// One word for `sh`, whatever the text holds.
std::string shell_quote(std::string_view text);

/// Drops the bytes that are not UTF-8, which JSON cannot carry.
std::string valid_utf8(std::string_view bytes);

/// Orders "web/2" before "web/10".
struct NaturalOrder {
  bool operator()(const std::string& left, const std::string& right) const;
};

}  // namespace drover
