#pragma once

#include "charm/bundle.hpp"
#include "cli/command.hpp"

namespace drover::cli {

Flag overlay_flag();
Flag trust_flag();

/// The first operand, with `--overlay` laid over it. As in Juju, `trust: true` needs `--trust`.
Task<charm::Bundle> bundle_given_to(const Invocation& call);

}  // namespace drover::cli
