#pragma once

#include "agent/tools/tool.hpp"

namespace drover::agent {

/// Every name that a hook finds on its PATH.
std::vector<std::string> tool_names();

const Tool& tool_named(const std::string& name);

/// Answers a hook's calls. The context must outlive them.
ToolHandler tools_for(HookContext& context);

}  // namespace drover::agent
