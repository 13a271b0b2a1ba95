#pragma once

#include <cstdint>
#include <limits>

namespace drover::jinja {

/// What templates are held to.
struct Allowance {
  double text_bytes = 256 << 20;
  double list_items = 4e6;

  // Of one value, in which a list or string that is shared counts each time.
  std::size_t expanded_items = 30'000'000;
  std::size_t expanded_bytes = std::size_t{2048} << 20U;

  /// How many more calls of `check_stack`, which every turn of a loop makes.
  std::uint64_t steps = std::numeric_limits<std::uint64_t>::max();
};

/// This thread's. A fuzzer lowers it, so that whatever is still slow or large has passed no check.
Allowance& allowance();

}  // namespace drover::jinja
