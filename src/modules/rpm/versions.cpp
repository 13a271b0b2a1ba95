#include "modules/rpm/versions.hpp"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace drover::modules {
namespace {

/// In rising order.
enum class RpmSegmentKind { tilde, end, caret, letters, digits };

/// Orders as rpm does. Only a number has a length, since it may be longer than any integer.
using RpmSegment = std::tuple<RpmSegmentKind, std::size_t, std::string_view>;

std::string_view take_rpm_characters(std::string_view& text, int (*belongs)(int)) {
  const auto* end =
      std::ranges::find_if_not(text, [&](unsigned char letter) { return belongs(letter) != 0; });
  const std::string_view taken(text.begin(), end);
  text.remove_prefix(taken.size());
  return taken;
}

RpmSegment take_rpm_segment(std::string_view& text) {
  while (!text.empty()) {
    if (std::string_view digits = take_rpm_characters(text, isdigit); !digits.empty()) {
      digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
      return {RpmSegmentKind::digits, digits.size(), digits};
    }
    if (const std::string_view letters = take_rpm_characters(text, isalpha); !letters.empty()) {
      return {RpmSegmentKind::letters, 0, letters};
    }
    const char sign = text.front();
    text.remove_prefix(1);
    if (sign == '~') return {RpmSegmentKind::tilde, 0, ""};
    if (sign == '^') return {RpmSegmentKind::caret, 0, ""};
  }
  return {RpmSegmentKind::end, 0, ""};
}

std::weak_ordering compare_rpm_parts(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    if (const auto order = take_rpm_segment(left) <=> take_rpm_segment(right); order != 0) {
      return order;
    }
  }
  return std::weak_ordering::equivalent;
}

}  // namespace

RpmVersion parse_rpm_version(std::string_view text) {
  RpmVersion parsed;
  if (const std::size_t colon = text.find(':'); colon != text.npos) {
    parsed.epoch = text.substr(0, colon);
    text.remove_prefix(colon + 1);
  }
  const std::size_t dash = text.rfind('-');
  parsed.version = text.substr(0, dash);
  if (dash != text.npos) parsed.release = text.substr(dash + 1);
  return parsed;
}

std::weak_ordering compare_rpm_versions(const RpmVersion& left, const RpmVersion& right) {
  std::weak_ordering order = compare_rpm_parts("0" + left.epoch, "0" + right.epoch);
  if (order == 0) order = compare_rpm_parts(left.version, right.version);
  if (order != 0 || left.release.empty() || right.release.empty()) return order;
  return compare_rpm_parts(left.release, right.release);
}

}  // namespace drover::modules
