#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/text.hpp"

namespace drover::cli {
namespace {

Task<void> run_unexpose(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .exposed = false});
  call.console.say("{} is no longer exposed.", name);
  // A provider with no firewall says so in the notes, and this is when it matters.
  call.console.print_error(notes_text(co_await model.status()));
}

}  // namespace

CommandSpec unexpose_command() {
  return {.name = "unexpose",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Close an application's ports to the outside",
          .examples = {"drover unexpose haproxy"},
          .flags = {model_flag(), unsupported("--endpoints", "all its ports close together")},
          .run = run_unexpose};
}

}  // namespace drover::cli
