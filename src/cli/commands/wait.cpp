#include "cli/calls/connection.hpp"
#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> wait_once(Invocation& call, std::string name, Deadline deadline) {
  Connection model = co_await connect_to_model(call, name);
  wire::client::WaitResult result;
  if (call.console.error_is_terminal()) {
    result = co_await await_verdict(call, co_await watch_progress(model), deadline);
  } else {
    result = co_await await_verdict(model, deadline);
  }
  check_settled(result, "`drover status` and `drover debug-log` tell more");
}

Task<void> run_wait(Invocation& call) {
  const Deadline deadline(call);
  const std::string name = chosen_model(call);
  co_await despite_restarts(call, [&] { return wait_once(call, name, deadline); });
  call.console.say("Model '{}' is settled.", name);
}

}  // namespace

CommandSpec wait_command() {
  return {.name = "wait",
          .summary = "Return when the model is settled",
          .details =
              "A model is settled when no worker or agent has anything left to do. If a hook has "
              "failed three times, or the time runs out, it fails and says what is in the way.",
          .examples = {"drover wait --timeout 5m"},
          .flags = {model_flag(), timeout_flag()},
          .run = run_wait};
}

}  // namespace drover::cli
