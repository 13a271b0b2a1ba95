#pragma once

#include "cli/command.hpp"
#include "settings/settings.hpp"

namespace drover::cli {

/// `drover play --explain VARIABLE`.
void explain_playbooks(Invocation& call, settings::Settings settings);

}  // namespace drover::cli
