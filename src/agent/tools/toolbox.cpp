#include "agent/tools/toolbox.hpp"

namespace drover::agent {
namespace {

const std::map<std::string, Tool>& all_tools() {
  static const std::map<std::string, Tool> tools = [] {
    std::map<std::string, Tool> by_name;
    for (const auto group : {relation_tools, network_tools, unit_tools, state_tools, action_tools,
                             secret_tools, machine_tools, role_tools}) {
      for (const Tool& tool : group()) by_name[tool.name] = tool;
    }
    return by_name;
  }();
  return tools;
}

Task<Json> answer_tool_call(HookContext& context, ToolCall call) {
  co_return co_await tool_named(call.tool).run(context, call);
}

}  // namespace

std::vector<std::string> tool_names() {
  return keys_of(all_tools());
}

const Tool& tool_named(const std::string& name) {
  const auto found = all_tools().find(name);
  if (found != all_tools().end()) return found->second;
  throw Error(ErrorKind::not_found, "there is no hook tool {}", name);
}

ToolHandler tools_for(HookContext& context) {
  return [&context](ToolCall call) { return answer_tool_call(context, std::move(call)); };
}

}  // namespace drover::agent
