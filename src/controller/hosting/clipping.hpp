#pragma once

// What an agent tells only for people to read is cut to size, and never refused.

#include "wire/agent_facades.hpp"

namespace drover::controller {

wire::LogRecord clipped(wire::LogRecord record);
wire::HookRun clipped(wire::HookRun run);
wire::uniter::SetActivity clipped(wire::uniter::SetActivity request);

}  // namespace drover::controller
