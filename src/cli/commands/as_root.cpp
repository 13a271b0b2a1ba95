#include "cli/commands/commands.hpp"
#include "cli/process/launch.hpp"
#include "cli/process/report.hpp"
#include "cli/process/teardown.hpp"

namespace drover::cli {
namespace {

Task<void> act_as_root(std::string action, controller::Home home) {
  if (action == "launch") {
    launch_controller(home);
  } else if (action == "destroy") {
    co_await tear_down_by_force(home);
  } else if (action == "leave") {
    co_await remove_controller_alone(home);
  } else {
    throw Error(ErrorKind::invalid, "there is no action '{}'", action);
  }
}

Task<void> run_for_sudo(Invocation& call) {
  const auto outcome = co_await async::attempt(act_as_root(call.arguments.operands[0], call.home));
  send_report(call.console.files().output,
              outcome.ok() ? std::nullopt : std::optional(outcome.error()));
}

}  // namespace

CommandSpec as_root_command() {
  return {.name = "as-root",
          .operands = {"launch|destroy|leave", 1, 1},
          .summary = "Do the part of another command that needs root",
          .details = "drover runs this itself, through sudo.",
          .examples = {"drover as-root launch --home /home/ada/.local/state/drover"},
          .flags = {home_flag()},
          .run = run_for_sudo};
}

}  // namespace drover::cli
