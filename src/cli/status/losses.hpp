#pragma once

// What a removal would lose, and what it may not touch.

#include "wire/model_status.hpp"

namespace drover::cli {

/// What removing a unit, application or machine does to storage, as the end of a sentence.
std::string storage_loss(const wire::ModelStatus& model, const std::string& name, bool destroys);

/// "application web, with 2 units"
std::string application_with_units(const wire::ApplicationStatus& application);

/// Throws `refused` if it is protected, so that nobody is asked about a removal that must fail.
void check_unprotected(const wire::ApplicationStatus& application);

/// Likewise, if the unit's application would lose all its units with the units or machines `going`.
void check_leaves_a_unit(const wire::ModelStatus& model, const wire::UnitStatus& unit,
                         const std::vector<std::string>& going);

/// What emptying the model would remove. Throws if any of it is protected.
std::vector<std::string> contents_to_lose(const wire::ModelStatus& model);

}  // namespace drover::cli
