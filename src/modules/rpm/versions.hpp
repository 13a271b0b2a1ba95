#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace drover::modules {

/// "2:1.0-3.el9". The epoch and the release may be empty.
struct RpmVersion {
  std::string epoch;
  std::string version;
  std::string release;
};

RpmVersion parse_rpm_version(std::string_view text);

/// In rpm's order. A missing epoch is 0, and releases count only if both have one.
std::weak_ordering compare_rpm_versions(const RpmVersion& left, const RpmVersion& right);

}  // namespace drover::modules
