#include <algorithm>

#include "agent/tools/tool.hpp"

namespace drover::agent {
namespace {

Task<Json> config_get(HookContext& context, const ToolCall& call) {
  const JsonObject& config = context.remote().config;
  const auto value_of = [&](const std::string& key) {
    return config.contains(key) ? config.at(key) : Json();
  };
  const bool with_unset = call.flags.contains("all");
  if (!call.operands.empty()) {
    if (with_unset) throw Error(ErrorKind::invalid, "give a key or --all, not both");
    co_return value_of(call.operands[0]);
  }
  JsonObject values;
  for (const std::string& key : context.remote().view.options) {
    if (with_unset || config.contains(key)) values[key] = value_of(key);
  }
  co_return values;
}

Task<Json> status_set(HookContext& context, const ToolCall& call) {
  refuse_application_flag(call, "application");
  const std::vector<std::string> states{"active", "blocked", "maintenance", "waiting"};
  const std::string& state = call.operands.at(0);
  if (std::ranges::find(states, state) == states.end()) {
    throw Error(ErrorKind::invalid, "a charm cannot set the status '{}'", state)
        .with_nearest(state, states);
  }
  co_await context.set_status(state, call.operands.size() > 1 ? call.operands[1] : "");
  co_return Json();
}

Task<Json> status_get(HookContext& context, const ToolCall& call) {
  refuse_application_flag(call, "application");
  const wire::Status& status = context.remote().view.workload;
  JsonObject details{{"status", status.current}};
  if (call.flags.contains("include-data")) {
    details["message"] = status.message;
    details["status-data"] = JsonObject{};
  } else if (!call.flags.contains("format") || call.flags.at("format") == "smart") {
    co_return Json(status.current);
  }
  co_return details;
}

wire::LogLevel chosen_level(const ToolCall& call) {
  if (call.flags.contains("debug")) return wire::LogLevel::debug;
  const auto given = call.flags.find("log-level");
  if (given == call.flags.end()) return wire::LogLevel::info;
  const std::string name = to_lower(given->second);
  // A hook must not fail over its logging, and Python lets a program name levels of its own.
  return enum_named<wire::LogLevel>(name == "warn" ? "warning" : name)
      .value_or(wire::LogLevel::info);
}

Task<Json> juju_log(HookContext& context, const ToolCall& call) {
  context.log(chosen_level(call), charm_log_source, join(call.operands, " "));
  co_return Json();
}

}  // namespace

std::vector<Tool> unit_tools() {
  const ToolFlag application{"application", "", "", "not supported"};
  return {
      {.name = "config-get",
       .operands = "[KEY]",
       .summary = "Print the application's config",
       .most_operands = 1,
       .flags = {{"all", "a", "", "with the options that have no value"}},
       .prints = true,
       .run = config_get},
      {.name = "status-set",
       .operands = "active|blocked|maintenance|waiting [MESSAGE]",
       .summary = "Tell the operator how this unit is doing",
       .fewest_operands = 1,
       .most_operands = 2,
       .flags = {application},
       .run = status_set},
      {.name = "status-get",
       .summary = "Print this unit's status",
       .flags = {{"include-data", "", "", "with its message"}, application},
       .prints = true,
       .run = status_get},
      {.name = "juju-log",
       .operands = "MESSAGE...",
       .summary = "Write to the model's log",
       .fewest_operands = 1,
       .most_operands = any_number_of_operands,
       .flags = {{"log-level", "l", "LEVEL", "TRACE, DEBUG, INFO, WARNING, ERROR or CRITICAL"},
                 {"debug", "", "", "the same as --log-level DEBUG"}},
       .run = juju_log},
  };
}

}  // namespace drover::agent
