#pragma once

#include <optional>

#include "base/error.hpp"

namespace drover::play::tasks {

/// Runs `step`, and gives what it throws as a value.
template <typename Step>
std::optional<Error> fault_of(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const std::exception&) {
    return to_error(std::current_exception());
  }
}

}  // namespace drover::play::tasks
