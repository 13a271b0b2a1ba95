#pragma once

#include "cli/calls/connection.hpp"
#include "cli/plan/plan.hpp"

namespace drover::cli {

/// Wherever this is cut short, a new plan holds just the rest.
Task<void> apply_plan(Connection& model, const charm::Bundle& bundle, const Plan& plan);

}  // namespace drover::cli
