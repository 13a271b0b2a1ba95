#pragma once

// The hook tools, called without starting a process for each.

#include "agent/station/host.hpp"

namespace drover::role {

/// Blocks, and throws the agent's error.
Json call_tool(const agent::ToolCall& call);

/// None for what does not exist, or is not this unit's to see.
std::optional<Json> ask_tool(const agent::ToolCall& call);

void set_status(const std::string& current, const std::string& message);

}  // namespace drover::role
