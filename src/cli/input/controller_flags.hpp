#pragma once

// The flags that choose a new controller's settings.

#include "cli/command.hpp"

namespace drover::cli {

Flag provider_flag();
Flag provider_option_flag();
Flag listen_flag();

/// The settings, with whatever these flags and `--store` say in place of their own.
controller::HomeSettings with_flags_applied(const Invocation& call,
                                            controller::HomeSettings settings);

}  // namespace drover::cli
