#pragma once

#include <string>

#include "base/error.hpp"

namespace drover::provider {

/// Passes on a system call's result, or throws "cannot ACTION: REASON".
template <typename Result>
Result checked(Result result, const std::string& action) {
  if (result < 0) throw errno_error(action);
  return result;
}

}  // namespace drover::provider
