#pragma once

#include "model/draft.hpp"
#include "wire/client_facade.hpp"

namespace drover::model {

/// Adds one unit with its storage, and makes none of the checks that a user's request gets.
std::string put_unit(Draft& draft, const std::string& application, const std::string& machine,
                     const std::string& principal = "",
                     const std::vector<std::string>& storage = {});

/// Refuses a subordinate application, whose units come only from its relations.
void check_takes_units(const Application& application);

/// Checks a whole request, so that it is refused before its first unit is added.
void check_new_units(const State& state, const wire::client::AddUnits& request);

/// Adds as many as fit a transaction, beginning after the `done` that earlier calls added. None
/// means that the request is met.
std::vector<std::string> add_units(Draft& draft, const wire::client::AddUnits& request,
                                   std::size_t done);

/// Adds some of the units that an application lacks. Returns whether it added any.
bool restore_min_units(Draft& draft, const std::string& application);

void add_subordinate(Draft& draft, const std::string& application, const Unit& principal);

/// Returns whether the unit was in error.
bool resolve_unit(Draft& draft, const std::string& unit, wire::Resolution resolution);

}  // namespace drover::model
