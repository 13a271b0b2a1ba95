#pragma once

// Python's `re` syntax, where it differs from PCRE2's. Only `Regex` includes this.

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace drover::data {

struct TranslatedPattern {
  std::string text;
  bool is_ascii_only = false;  ///< It began with `(?a)`.
};

TranslatedPattern translate_pattern(std::string_view pattern, bool for_bytes);

/// Some text, and then perhaps what a group matched.
struct ReplacementPiece {
  std::string text;
  std::optional<std::size_t> group;
};

std::vector<ReplacementPiece> parse_replacement(std::string_view replacement,
                                                std::size_t group_count,
                                                const std::map<std::string, std::size_t>& names);

}  // namespace drover::data
