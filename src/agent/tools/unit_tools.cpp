#include <algorithm>

#include "agent/tools/tool.hpp"

namespace drover::agent {
namespace {

Task<Json> config_get(HookContext& context, const ToolCall& call) {
  const JsonObject& config = context.remote().view.config;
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
  const std::vector<std::string> states{"active", "blocked", "maintenance", "waiting"};
  const std::string& state = call.operands.at(0);
  if (std::ranges::find(states, state) == states.end()) {
    throw Error(ErrorKind::invalid, "a charm cannot set the status '{}'", state)
        .with_nearest(state, states);
  }
  const std::string message = call.operands.size() > 1 ? call.operands[1] : "";
  if (call.flags.contains("application")) {
    co_await context.station().link.call(wire::uniter::set_status,
                                         {context.unit(), state, message, true});
  } else {
    co_await context.set_status(state, message);
  }
  co_return Json();
}

Task<Json> status_get(HookContext& context, const ToolCall& call) {
  const bool with_data = call.flags.contains("include-data");
  const bool is_brief =
      !with_data && (!call.flags.contains("format") || call.flags.at("format") == "smart");
  const auto shown = [&](const wire::Status& status) -> Json {
    if (is_brief) return Json(status.current);
    if (!with_data) return JsonObject{{"status", status.current}};
    return JsonObject{
        {"status", status.current}, {"message", status.message}, {"status-data", JsonObject{}}};
  };
  if (!call.flags.contains("application")) co_return shown(context.remote().view.workload);

  const wire::uniter::ApplicationStatuses statuses = co_await context.ask(wire::uniter::statuses);
  if (is_brief) co_return shown(statuses.application);
  JsonObject units;
  for (const auto& [unit, status] : statuses.units) units[unit] = shown(status);
  co_return JsonObject{{"application-status", shown(statuses.application)}, {"units", units}};
}

Task<Json> version_set(HookContext& context, const ToolCall& call) {
  co_await context.station().link.call(wire::uniter::set_version,
                                       {context.unit(), call.operands.at(0)});
  co_return Json();
}

JsonObject goals_document(const std::map<std::string, wire::Status>& goals) {
  JsonObject document;
  for (const auto& [name, goal] : goals) {
    std::string since = format_timestamp(goal.since);
    std::ranges::replace(since, 'T', ' ');
    document[name] = JsonObject{{"status", goal.current}, {"since", since}};
  }
  return document;
}

Task<Json> goal_state(HookContext& context, const ToolCall& /*call*/) {
  const wire::uniter::GoalState goal = co_await context.ask(wire::uniter::goal_state);
  JsonObject relations;
  for (const auto& [endpoint, goals] : goal.relations) relations[endpoint] = goals_document(goals);
  co_return JsonObject{{"units", goals_document(goal.units)}, {"relations", relations}};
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
  const ToolFlag application{"application", "", "", "the application's, which is for its leader"};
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
      {.name = "application-version-set",
       .operands = "VERSION",
       .summary = "Say which version of its software the application runs",
       .fewest_operands = 1,
       .most_operands = 1,
       .run = version_set},
      {.name = "goal-state",
       .summary = "Print the units that the application and those related to it are meant to have",
       .prints = true,
       .run = goal_state},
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
