#include "modules/debian/versions.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace drover::modules {
namespace {

/// The epoch, the upstream version and the revision.
std::array<std::string_view, 3> debian_version_parts(std::string_view version) {
  std::string_view epoch;
  if (const std::size_t colon = version.find(':'); colon != version.npos) {
    epoch = version.substr(0, colon);
    version.remove_prefix(colon + 1);
  }
  const std::size_t dash = version.rfind('-');
  return {epoch, version.substr(0, dash), dash == version.npos ? "" : version.substr(dash + 1)};
}

/// Takes one character that is no digit. A tilde comes before the end of those, which weighs 0, and
/// letters come before other signs.
int take_version_sign(std::string_view& text) {
  if (text.empty()) return 0;
  const auto sign = static_cast<unsigned char>(text.front());
  if (std::isdigit(sign)) return 0;
  text.remove_prefix(1);
  if (sign == '~') return -1;
  return std::isalpha(sign) ? sign : sign + 256;
}

/// Its length and its digits, without leading zeros: numbers of any size compare so.
std::pair<std::size_t, std::string_view> take_version_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return {digits.size(), digits};
}

std::weak_ordering compare_debian_version_part(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    const int sign = take_version_sign(left);
    if (const auto order = sign <=> take_version_sign(right); order != 0) return order;
    if (sign != 0) continue;
    const auto order = take_version_number(left) <=> take_version_number(right);
    if (order != 0) return order;
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

std::weak_ordering compare_debian_versions(std::string_view left, std::string_view right) {
  const auto lefts = debian_version_parts(left);
  const auto rights = debian_version_parts(right);
  return std::lexicographical_compare_three_way(lefts.begin(), lefts.end(), rights.begin(),
                                                rights.end(), compare_debian_version_part);
}

}  // namespace drover::modules
