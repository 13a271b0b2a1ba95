#pragma once

// What the model does for applications that are Ansible roles.

#include "model/draft.hpp"

namespace drover::model {

/// Lets a role read the users' secrets that these options refer to, and with `is_new_charm` those
/// that its definition does. Throws `not_found` for one that does not exist.
void grant_referenced_secrets(Draft& draft, const std::string& application,
                              const JsonObject& options, bool is_new_charm);

void seal_vaults(Charm& charm, const wire::OpenedVaults& vaults, const std::string& key,
                 Random& random);
wire::OpenedVaults unsealed_vaults(const Charm& charm, const std::string& key);

/// As many units have a turn as the application's `batch`, or else a quarter of them.
bool is_turn_free(const State& state, const std::string& unit);
void set_turn(Draft& draft, const std::string& unit, bool has_turn);

}  // namespace drover::model
