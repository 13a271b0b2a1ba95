#pragma once

#include "cli/plan/plan.hpp"

namespace drover::cli {

/// A line for each change, marked + or ~ or -, and a ! where a pool lacks a host; then what only
/// `--prune` would remove.
std::string plan_text(const Plan& plan, const wire::ModelStatus& model, bool with_colour);

/// A phrase for each thing in it.
std::vector<std::string> surplus_phrases(const Surplus& surplus, const wire::ModelStatus& model);

}  // namespace drover::cli
