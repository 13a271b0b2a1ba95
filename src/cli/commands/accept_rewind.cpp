#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/text.hpp"

namespace drover::cli {
namespace {

Task<void> run_accept_rewind(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  if (!status.is_rewound) {
    throw Error(ErrorKind::refused, "model {} has no rewind to accept", status.name);
  }
  call.console.print_error(notes_text(status));
  co_await ask_to_remove(
      call, {fmt::format("every instance of model {} that its store does not know", status.name)});
  co_await model.call(wire::client::accept_rewind, {});
  call.console.say("The provisioner may now stop the instances that the model does not know.");
}

}  // namespace

CommandSpec accept_rewind_command() {
  return {.name = "accept-rewind",
          .summary = "After a restore, stop the instances that the model lacks",
          .details =
              "An instance with a machine number that the model never gave out proves that the "
              "store is older than the machines. The provisioner then stops nothing, and `drover "
              "status` says so. Put the newer store back if you have it. If not, save what you "
              "need from those instances, and run this.",
          .examples = {"drover accept-rewind"},
          .flags = {model_flag(), no_prompt_flag()},
          .run = run_accept_rewind};
}

}  // namespace drover::cli
