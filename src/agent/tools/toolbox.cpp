#include "agent/tools/toolbox.hpp"

namespace drover::agent {
namespace {

const std::map<std::string, Tool>& all_tools() {
  static const std::map<std::string, Tool> tools = [] {
    std::map<std::string, Tool> by_name;
    for (const auto group : {relation_tools, network_tools, unit_tools}) {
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
  std::vector<std::string> names{"action-fail",    "action-get",
                                 "action-log",     "action-set",
                                 "credential-get", "goal-state",
                                 "is-leader",      "juju-reboot",
                                 "leader-get",     "leader-set",
                                 "resource-get",   "secret-add",
                                 "secret-get",     "secret-grant",
                                 "secret-ids",     "secret-info-get",
                                 "secret-remove",  "secret-revoke",
                                 "secret-set",     "state-delete",
                                 "state-get",      "state-set",
                                 "storage-add",    "storage-get",
                                 "storage-list",   "application-version-set"};
  for (const auto& [name, tool] : all_tools()) names.push_back(name);
  return names;
}

const Tool& tool_named(const std::string& name) {
  const auto found = all_tools().find(name);
  if (found != all_tools().end()) return found->second;
  throw Error(ErrorKind::not_supported, "the hook tool {} is not supported", name)
      .with_hint("drover has {}", join(keys_of(all_tools()), ", "));
}

ToolHandler tools_for(HookContext& context) {
  return [&context](ToolCall call) { return answer_tool_call(context, std::move(call)); };
}

}  // namespace drover::agent
