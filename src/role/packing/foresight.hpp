#pragma once

// What can be said of a unit's run before there is a unit.

#include "jinja/templar.hpp"
#include "playbook/task.hpp"

namespace drover::role::packing {

/// The facts that name a system, for each kind that units usually run.
const std::vector<data::Dict>& usual_systems();

/// False if one of its conditions fails on that system, whatever the other variables are.
bool may_run_on(const data::Dict& system, const playbook::TaskSpec& task, jinja::Engine& engine);

/// None if it fails, or takes a variable that only a run has.
std::optional<data::Value> foresee(const data::Value& written, const jinja::Variables& variables,
                                   jinja::Engine& engine);

/// Whether a run has the variable, or may have, though no file defines it.
bool comes_with_a_run(std::string_view variable);

}  // namespace drover::role::packing
