#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

Task<void> run_cancel(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const wire::UnitStatus& unit = find_unit_or_leader(status, call.arguments.operands[0]);
  const wire::ExecResult result = co_await model.call(
      wire::client::exec,
      {unit.machine, {.command = unit.name, .kind = wire::CommandKind::cancel}});
  if (result.code != 0) {
    throw Error(ErrorKind::refused, "{} is running nothing", unit.name)
        .with_hint("`drover why {}` says what it waits for", unit.name);
  }
  call.console.say("Cancelled what {} was running.", unit.name);
}

}  // namespace

CommandSpec cancel_command() {
  return {
      .name = "cancel",
      .operands = {"UNIT", 1, 1},
      .summary = "End the hook, action or command that a unit is running",
      .details =
          "A hook then counts as failed, and runs again only after `drover resolved` or a refresh.",
      .examples = {"drover cancel web/0"},
      .flags = {model_flag()},
      .run = run_cancel};
}

}  // namespace drover::cli
