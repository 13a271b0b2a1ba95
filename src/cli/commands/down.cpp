#include "cli/calls/connection.hpp"
#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

Task<std::vector<std::string>> model_contents(Invocation& call, std::string name) {
  Connection model = co_await connect_to_model(call, name);
  co_return contents_to_lose(co_await model.status());
}

Task<void> empty_model(Invocation& call, std::string name, Deadline deadline) {
  const bool force = call.arguments.has("force");
  Connection model = co_await connect_to_model(call, name);
  const Feed progress = co_await watch_progress(model);
  co_await model.call(wire::client::remove_all,
                      {.force = force, .destroys_storage = call.arguments.has("destroy-storage")});
  check_settled(co_await await_verdict(call, progress, deadline),
                force ? "the removal goes on"
                      : "the removal goes on; `drover down --force` waits for no hook");
}

Task<void> run_down(Invocation& call) {
  const std::string name = chosen_model(call);
  call.arguments.duration("timeout");  // Checked before the question, and counted from its answer.
  const std::vector<std::string> losses = co_await model_contents(call, name);
  if (!losses.empty()) co_await ask_to_remove(call, losses);

  const Deadline deadline(call);
  if (!losses.empty()) {
    co_await despite_restarts(call, [&] { return empty_model(call, name, deadline); });
  }
  call.console.say("Model '{}' is empty.", name);
}

}  // namespace

CommandSpec down_command() {
  return {.name = "down",
          .summary = "Remove the model's applications and machines",
          .details =
              "It returns when they are gone. The model and the controller stay. A protected "
              "application refuses it.",
          .examples = {"drover down", "drover down --no-prompt -m shop"},
          .flags = {model_flag(), no_prompt_flag(), force_flag(), destroy_storage_flag(),
                    timeout_flag()},
          .run = run_down};
}

}  // namespace drover::cli
