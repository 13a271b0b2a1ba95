#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_switch(Invocation& call) {
  if (call.arguments.operands.empty()) {
    call.console.say("{}:{}/{}", controller_name, user_name, chosen_model(call));
    co_return;
  }
  const std::string name = model_name_in(call.arguments.operands[0]);
  Connection controller = co_await connect_to_controller(call);
  find_model(co_await controller.overview(), name);
  switch_to(call, name);
  call.console.say("Switched to model '{}'.", name);
}

}  // namespace

CommandSpec switch_command() {
  return {.name = "switch",
          .operands = {"[MODEL]", 0, 1},
          .summary = "Choose the current model, or show it",
          .details = "--model, $DROVER_MODEL and $JUJU_MODEL override it, in that order.",
          .examples = {"drover switch staging"},
          .run = run_switch};
}

}  // namespace drover::cli
