#pragma once

// The plays that drover writes for a definition.

#include <span>

#include "playbook/play.hpp"

namespace drover::role::packing {

data::Value play_of_role(const data::Value& role);

/// Runs one file of a role's tasks/, or one whose path starts with "./", and nothing else.
data::Value play_of_role_tasks(const data::Value& role, const data::Value& file);

/// Runs a file with what the `plays` have in reach: variables, handlers, and roles' defaults. It is
/// for a playbook in `folder`.
data::Value play_beside(std::span<const playbook::Play> plays, const fs::path& folder,
                        const data::Value& file);

}  // namespace drover::role::packing
