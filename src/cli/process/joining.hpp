#pragma once

// How a controller comes to serve beside others.

#include "cli/command.hpp"
#include "controller/home/invitation.hpp"

namespace drover::cli {

/// Throws, saying why, unless the home's controller can be one of several.
controller::Invitation invitation_from(const controller::Home& home);

Flag join_flag();

/// None without `--join`. Throws if the home has a controller that did not come from it.
std::optional<controller::Invitation> given_invitation(const Invocation& call);

/// What a new home starts from: the invitation's settings, and the flags where they may differ.
controller::HomeSettings settings_to_join(const Invocation& call,
                                          const controller::Invitation& invitation);

/// For a controller whose machines are in another home. Throws unless that is still theirs.
void check_machines_home(const fs::path& root, const std::string& mark);

}  // namespace drover::cli
