#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_protect(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .is_protected = true});
  call.console.say("{0} is protected: no command removes it before `drover unprotect {0}`.", name);
}

}  // namespace

CommandSpec protect_command() {
  return {.name = "protect",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Refuse an application's removal by any command",
          .details =
              "--force does not get past it. `drover up` sets it as the bundle has it, so give a "
              "bundle's application `protected: true` as well.",
          .examples = {"drover protect redis"},
          .flags = {model_flag()},
          .run = run_protect};
}

}  // namespace drover::cli
