#pragma once

// The hook tools, called without starting a process for each.

#include "agent/system/tool_socket.hpp"

namespace drover::role {

/// None for what does not exist, or is not this unit's to see.
std::optional<Json> ask_tool(const agent::ToolCall& call);

void set_status(const std::string& current, const std::string& message);

}  // namespace drover::role
