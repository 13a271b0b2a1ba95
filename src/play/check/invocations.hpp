#pragma once

#include "play/check/inquiry.hpp"

namespace drover::play::check {

/// Checks the task's module and its options. Gives the reason why that is not drover's own, or
/// nothing if it is.
std::string check_invocation(Inquiry& inquiry, const Viewpoint& viewpoint,
                             const SurveyedTask& task);

}  // namespace drover::play::check
