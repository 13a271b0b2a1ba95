#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_expose(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .exposed = true});
  call.console.say("Exposed {}. `drover status` shows its addresses and ports.", name);
}

}  // namespace

CommandSpec expose_command() {
  return {.name = "expose",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Let the outside reach the ports that an application opened",
          .examples = {"drover expose haproxy"},
          .flags = {model_flag(),
                    unsupported("--endpoints,--to-cidrs,--to-spaces",
                                "all opened ports are exposed, to all who reach the address")},
          .run = run_expose};
}

}  // namespace drover::cli
