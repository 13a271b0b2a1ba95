#include <algorithm>
#include <span>

#include "base/digest.hpp"
#include "base/yaml.hpp"
#include "cli/calls/connection.hpp"
#include "cli/calls/execution.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/task_document.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

/// "a.b=1" is {a: {b: 1}}. The value is read as YAML.
void add_parameter(JsonObject& parameters, const std::string& pair, bool as_text) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string::npos || equals == 0)
    throw Error(ErrorKind::invalid, "expected KEY=VALUE, not '{}'", pair);
  std::vector<std::string> path = split(pair.substr(0, equals), '.');
  const std::string last = path.back();
  path.pop_back();
  JsonObject* place = &parameters;
  for (const std::string& part : path) {
    Json& inner = (*place)[part];
    place = inner.is_object() ? &inner.get_object() : &inner.emplace_object();
  }
  const std::string text = pair.substr(equals + 1);
  (*place)[last] =
      as_text || text.empty() ? Json(text) : yaml::parse(text, "the value of " + last).to_json();
}

JsonObject given_parameters(const Arguments& arguments, std::span<const std::string> pairs) {
  JsonObject parameters;
  if (const auto file = arguments.text("params")) {
    const yaml::Node document = yaml::load(*file);
    if (!document.entries("the parameters").empty()) parameters = document.to_json().as_object();
  }
  for (const std::string& pair : pairs)
    add_parameter(parameters, pair, arguments.has("string-args"));
  return parameters;
}

void show_action_as_text(const Console& console, const std::string& margin,
                         const wire::ExecResult& result) {
  const auto shown = [&](const std::string& text) {
    return text.empty() ? "" : printable(indented(text, margin));
  };
  console.print_error(shown(join(result.log, "\n")));
  if (!result.results.empty()) console.print(shown(yaml::dump(result.results)));
  console.print(shown(from_base64(result.output)));
  console.print_error(shown(from_base64(result.error)));
}

/// Juju's clients look for the words "task failed".
void show_action_outcomes(Invocation& call, ExecOutcomes outcomes, Format format) {
  JsonObject document;
  for (auto& [unit, outcome] : outcomes) {
    if (!outcome.ok()) {
      call.fail(outcome.error());
      continue;
    }
    const wire::ExecResult& result = outcome.value();
    document[unit] = task_document(unit, result);
    if (format == Format::text)
      show_action_as_text(call.console, outcomes.size() > 1 ? unit + ": " : "", result);
    if (result.failure) {
      call.fail({ErrorKind::failed, "task failed on {}: {}", unit, *result.failure});
    } else if (result.code != 0) {
      call.fail({ErrorKind::failed, "task failed on {}, with exit status {}", unit, result.code});
    }
  }
  if (format != Format::text && !document.empty())
    call.console.print(render_document(document, format));
}

ExecTargets action_targets(const wire::ModelStatus& status, std::span<const std::string> names) {
  ExecTargets units;
  try {
    for (const std::string& name : names) units.insert(find_unit_or_leader(status, name).name);
  } catch (const Error& error) {
    // Juju's clients look for the words in brackets.
    throw Error(error.kind(), "{} (not found)", error.message()).with_hint("{}", error.hint());
  }
  return units;
}

Task<void> run_action(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const auto action = std::ranges::find_if(
      operands, [](const std::string& word) { return word.find('/') == word.npos; });
  if (action == operands.begin() || action == operands.end()) {
    throw Error(ErrorKind::invalid, "drover run needs units, and then an action")
        .with_hint("for example: drover run db/leader backup");
  }
  const Format format = format_of(call.arguments);
  const Duration patience = call.arguments.duration("wait").value_or(0ms);
  const wire::ExecCommand command{
      .command = *action,
      .kind = wire::CommandKind::action,
      .parameters = given_parameters(call.arguments, {action + 1, operands.end()})};

  Connection model = co_await connect_to_model(call);
  const ExecTargets units = action_targets(co_await model.status(), {operands.begin(), action});
  Task<ExecOutcomes> running = exec_side_by_side(model, units, command);
  if (patience == 0ms) co_return show_action_outcomes(call, co_await std::move(running), format);
  auto outcomes = co_await async::within(call.clock, patience, std::move(running));
  if (outcomes) co_return show_action_outcomes(call, std::move(*outcomes), format);
  throw Error(ErrorKind::timed_out, "timed out waiting for the action {}", *action)
      .with_hint("where it has begun it goes on; `drover cancel UNIT` ends it");
}

}  // namespace

CommandSpec run_command() {
  return {
      .name = "run",
      .operands = {"UNIT... ACTION [KEY=VALUE...]", 2, any_number},
      .summary = "Run one of a charm's actions on units",
      .details =
          "Parameters are checked against the charm's schema before anything runs. Values are read "
          "as YAML, and dots in a key nest.",
      .examples = {"drover run db/leader backup target=/srv/backups"},
      .flags = {model_flag(),
                format_flag(),
                {.names = "--params", .value = "FILE", .help = "parameters from a YAML file"},
                {.names = "--string-args", .help = "take every value as text"},
                {.names = "--wait", .value = "DURATION", .help = "stop waiting after this long"},
                unsupported("--background", "run `drover run` itself in the background")},
      .run = run_action};
}

}  // namespace drover::cli
