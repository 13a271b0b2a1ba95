#include "agent/tools/tool.hpp"

namespace drover::agent {
namespace {

/// Counts the call's words against the action's limit.
ActionRun& running_action(HookContext& context, const ToolCall& call) {
  if (!context.action) throw Error(ErrorKind::refused, "{} works only in an action", call.tool);
  ActionRun& action = *context.action;
  const std::size_t bytes = action.bytes + encode(call.operands).size();
  if (bytes > wire::most_exec_output) {
    throw Error(ErrorKind::limit, "an action's results and log may be at most {} MB",
                wire::most_exec_output >> 20);
  }
  action.bytes = bytes;
  return action;
}

Task<Json> action_get(HookContext& context, const ToolCall& call) {
  Json value = running_action(context, call).command.parameters;
  for (const std::string& key :
       call.operands.empty() ? call.operands : split(call.operands[0], '.')) {
    const Json* inner = value.is_object() ? value.get_object().if_contains(key) : nullptr;
    if (inner == nullptr) co_return Json();
    value = Json(*inner);
  }
  co_return value;
}

std::vector<std::string> result_path(const std::string& key) {
  constexpr std::size_t deepest = 16;
  const std::set<std::string> reserved{"return-code", "stderr", "stderr-encoding", "stdout",
                                       "stdout-encoding"};
  std::vector<std::string> path = split(key, '.');
  if (reserved.contains(path.front()))
    throw Error(ErrorKind::invalid, "the result '{}' is drover's own", key);
  for (const std::string& part : path) {
    const bool is_plain =
        part.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == part.npos;
    if (is_plain && !part.empty() && !part.starts_with('-') && !part.ends_with('-') &&
        path.size() <= deepest)
      continue;
    throw Error(ErrorKind::invalid, "'{}' is not a valid key for a result", key)
        .with_hint("use lower-case letters, digits and inner hyphens; dots nest, {} deep at most",
                   deepest);
  }
  return path;
}

Task<Json> action_set(HookContext& context, const ToolCall& call) {
  ActionRun& action = running_action(context, call);
  for (const auto& [key, value] : given_settings(call)) {
    std::vector<std::string> path = result_path(key);
    const std::string last = path.back();
    path.pop_back();
    JsonObject* results = &action.result.results;
    for (const std::string& part : path) {
      Json& inner = (*results)[part];
      results = inner.is_object() ? &inner.get_object() : &inner.emplace_object();
    }
    (*results)[last] = value;
  }
  co_return Json();
}

Task<Json> action_fail(HookContext& context, const ToolCall& call) {
  running_action(context, call).result.failure =
      call.operands.empty() ? "the action failed" : call.operands[0];
  co_return Json();
}

Task<Json> action_log(HookContext& context, const ToolCall& call) {
  ActionRun& action = running_action(context, call);
  const std::string message = join(call.operands, " ");
  action.result.log.push_back(format_timestamp(context.station().clock.now()) + " " + message);
  context.log(wire::LogLevel::info, action.command.command, message);
  co_return Json();
}

}  // namespace

std::vector<Tool> action_tools() {
  return {
      {.name = "action-get",
       .operands = "[KEY[.KEY...]]",
       .summary = "Print the action's parameters",
       .most_operands = 1,
       .prints = true,
       .run = action_get},
      {.name = "action-set",
       .operands = "KEY[.KEY...]=VALUE...",
       .summary = "Add to the action's results",
       .most_operands = any_number_of_operands,
       .run = action_set},
      {.name = "action-fail",
       .operands = "[MESSAGE]",
       .summary = "Mark the action as failed, and go on",
       .most_operands = 1,
       .run = action_fail},
      {.name = "action-log",
       .operands = "MESSAGE...",
       .summary = "Add a line to the action's log",
       .fewest_operands = 1,
       .most_operands = any_number_of_operands,
       .run = action_log},
  };
}

}  // namespace drover::agent
