#pragma once

#include <compare>
#include <string_view>

namespace drover::modules {

/// In the order of deb-version(7).
std::weak_ordering compare_debian_versions(std::string_view left, std::string_view right);

}  // namespace drover::modules
