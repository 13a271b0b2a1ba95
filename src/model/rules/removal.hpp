#pragma once

// A user's requests to remove things. With `force`, no hook or agent is waited for.

#include "model/draft.hpp"

namespace drover::model {

void destroy_unit(Draft& draft, const std::string& unit, bool force, bool destroys_storage = false);
void destroy_relation(Draft& draft, const std::string& first, const std::string& second,
                      bool force);
void destroy_application(Draft& draft, const std::string& application, bool force,
                         bool destroys_storage = false);
void destroy_machine(Draft& draft, const std::string& machine, bool force,
                     bool destroys_storage = false);

/// Every application and machine, leaving the model.
void destroy_contents(Draft& draft, bool force, bool destroys_storage = false);
void destroy_model(Draft& draft, bool force, bool destroys_storage = false);

}  // namespace drover::model
