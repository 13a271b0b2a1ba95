#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_unprotect(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .is_protected = false});
  call.console.say("{} is no longer protected.", name);
}

}  // namespace

CommandSpec unprotect_command() {
  return {.name = "unprotect",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Allow an application's removal again",
          .examples = {"drover unprotect redis"},
          .flags = {model_flag()},
          .run = run_unprotect};
}

}  // namespace drover::cli
