#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drover::cli {

/// The hunks that turn one text into the other, a line each, without the two file headers.
std::vector<std::string> unified_diff(std::string_view before, std::string_view after,
                                      std::size_t context);

}  // namespace drover::cli
