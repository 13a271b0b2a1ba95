#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"

namespace drover::cli {
namespace {

constexpr int usual_history_length = 50;

std::string hook_run_text(const wire::HookRun& run) {
  std::string text = fmt::format("{} {} {}{}{}: {} in {}\n", format_timestamp(run.started),
                                 run.unit, run.hook, run.remote.empty() ? "" : " for ", run.remote,
                                 run.code == 0 ? "ok" : fmt::format("exit status {}", run.code),
                                 format_duration(Duration(run.duration_ms)));
  for (const std::string& cause : run.causes) text += fmt::format("  because of {}\n", cause);
  if (run.causes.empty())
    text +=
        "  because of a change from before the controller last started, or of a forced removal\n";
  return trim(run.output).empty() ? text : text + indented(run.output, "  | ");
}

Json role_task_document(const wire::TaskRun& task) {
  return JsonObject{{"name", task.name},
                    {"place", task.place},
                    {"handler", task.is_handler},
                    {"ending", name_of(task.ending)},
                    {"started", format_timestamp(task.started)},
                    {"duration-ms", task.duration_ms},
                    {"output", task.output}};
}

Json hook_run_document(const wire::HookRun& run) {
  JsonArray tasks;
  for (const wire::TaskRun& task : run.tasks) tasks.push_back(role_task_document(task));
  return JsonObject{{"unit", run.unit},
                    {"hook", run.hook},
                    {"remote", run.remote},
                    {"started", format_timestamp(run.started)},
                    {"duration-ms", run.duration_ms},
                    {"exit-status", run.code},
                    {"output", run.output},
                    {"causes", to_json(run.causes)},
                    {"tasks", tasks}};
}

Task<void> run_history(Invocation& call) {
  const Format format = format_of(call.arguments);
  const auto limit =
      static_cast<std::size_t>(call.arguments.count("limit", 0).value_or(usual_history_length));
  Connection model = co_await connect_to_model(call);
  const std::vector<wire::HookRun> runs =
      co_await model.call(wire::client::history, {limit, call.arguments.operands});
  JsonArray document;
  for (const wire::HookRun& run : runs) {
    if (format == Format::text) call.console.print(printable(hook_run_text(run)));
    document.push_back(hook_run_document(run));
  }
  if (format != Format::text) call.console.print(render_document(document, format));
  if (format == Format::text && runs.empty()) call.console.say("No hook run is on record.");
}

}  // namespace

CommandSpec history_command() {
  return {
      .name = "history",
      .operands = {"[UNIT|APPLICATION...]", 0, any_number},
      .summary = "List hook runs, each with what led to it",
      .examples = {"drover history web/0", "drover history --limit 200 --format json"},
      .flags = {model_flag(),
                format_flag(),
                {.names = "-n,--limit", .value = "N", .help = "only the newest N (50); 0 is all"}},
      .run = run_history};
}

}  // namespace drover::cli
