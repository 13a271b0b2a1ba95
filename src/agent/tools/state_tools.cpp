// Leadership, and what a unit or its leader keeps with the controller.

#include "agent/tools/tool.hpp"

namespace drover::agent {
namespace {

Task<Json> is_leader(HookContext& context, const ToolCall& /*call*/) {
  co_return Json(co_await context.is_leader());
}

Task<Json> leader_get(HookContext& context, const ToolCall& call) {
  co_return chosen_setting(co_await context.leader_settings(), call);
}

Task<Json> leader_set(HookContext& context, const ToolCall& call) {
  co_await context.change_leader_settings(given_settings(call));
  co_return Json();
}

Task<Json> state_get(HookContext& context, const ToolCall& call) {
  Json value = chosen_setting(co_await context.state(), call);
  if (!value.is_null()) co_return value;
  if (call.flags.contains("strict"))
    throw Error(ErrorKind::not_found, "'{}' not found", call.operands.at(0));
  co_return Json("");
}

Task<void> change_state(HookContext& context, wire::Bag changes) {
  const wire::Bag before = co_await context.state();
  wire::Bag state = before;
  wire::merge_into(state, changes);
  if (state != before) context.write([&](wire::uniter::Commit& commit) { commit.state = state; });
}

Task<Json> state_set(HookContext& context, const ToolCall& call) {
  co_await change_state(context, given_settings(call));
  co_return Json();
}

Task<Json> state_delete(HookContext& context, const ToolCall& call) {
  co_await change_state(context, wire::Bag{{call.operands.at(0), ""}});
  co_return Json();
}

}  // namespace

std::vector<Tool> state_tools() {
  return {
      {.name = "is-leader",
       .summary = "Print whether this unit leads; a yes holds for 30 s",
       .prints = true,
       .run = is_leader},
      {.name = "leader-get",
       .operands = "[KEY]",
       .summary = "Print the leader's settings",
       .most_operands = 1,
       .prints = true,
       .run = leader_get},
      {.name = "leader-set",
       .operands = "KEY=VALUE...",
       .summary = "Change the leader's settings at once; an empty value deletes",
       .most_operands = any_number_of_operands,
       .run = leader_set},
      {.name = "state-get",
       .operands = "[KEY]",
       .summary = "Print what this unit keeps with the controller",
       .most_operands = 1,
       .flags = {{"strict", "", "", "fail if the key is missing"}},
       .prints = true,
       .run = state_get},
      {.name = "state-set",
       .operands = "[KEY=VALUE...]",
       .summary = "Keep values with the controller; an empty one deletes",
       .most_operands = any_number_of_operands,
       .flags = {{"file", "", "PATH", "also those in a YAML or JSON file; - is the input"}},
       .run = state_set},
      {.name = "state-delete",
       .operands = "KEY",
       .summary = "Delete a value that state-set kept",
       .fewest_operands = 1,
       .most_operands = 1,
       .run = state_delete},
  };
}

}  // namespace drover::agent
