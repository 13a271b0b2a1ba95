#include "base/text.hpp"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cstring>
#include <numeric>

namespace drover {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with(byte_order_mark) ? text.substr(byte_order_mark.size()) : text;
}

std::string trim(std::string_view text) {
  return boost::algorithm::trim_copy(std::string(text));
}

std::string to_lower(std::string_view text) {
  return boost::algorithm::to_lower_copy(std::string(text));
}

std::string to_upper(std::string_view text) {
  return boost::algorithm::to_upper_copy(std::string(text));
}

std::optional<long long> parse_integer(std::string_view text) {
  long long number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return number;
}

namespace {

/// Edits that turn one text into the other, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> two_back(to.size() + 1);
  std::vector<std::size_t> previous(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_back.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replace = previous[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, replace});
      const bool swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (swapped) row[j] = std::min(row[j], two_back[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> closest_match(std::string_view given,
                                         const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_name = 200;
  if (given.size() > longest_name) return std::nullopt;

  std::optional<std::string> best;
  std::size_t too_far = std::max<std::size_t>(1, (given.size() + 1) / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(to_lower(given), to_lower(candidate));
    if (distance >= too_far) continue;
    best = candidate;
    too_far = distance;
  }
  return best;
}

std::string shell_quote(std::string_view text) {
  return "'" + boost::algorithm::replace_all_copy(std::string(text), "'", R"('\'')") + "'";
}

std::string valid_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  std::string text;
  while (!bytes.empty()) {
    // Boost's own conversion also drops the good byte that shows a sequence to be bad.
    const char* end = bytes.begin();
    const bool is_valid = utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, bytes.end()));
    if (is_valid) text.append(bytes.begin(), end);
    bytes.remove_prefix(is_valid ? end - bytes.begin() : 1);
  }
  return text;
}

bool NaturalOrder::operator()(const std::string& left, const std::string& right) const {
  const int order = strverscmp(left.c_str(), right.c_str());
  return order == 0 ? left < right : order < 0;  // strverscmp stops at a NUL.
}

}  // namespace drover
