#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_trust(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  const bool trusts = !call.arguments.has("remove");
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .is_trusted = trusts});
  call.console.say("{} is {} trusted.", name, trusts ? "now" : "no longer");
}

}  // namespace

CommandSpec trust_command() {
  return {.name = "trust",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Let an application's charm use credential-get",
          .examples = {"drover trust web"},
          .flags = {model_flag(),
                    {.names = "--remove", .help = "take the trust back"},
                    {.names = "--scope",
                     .value = "cluster",
                     .help = "changes nothing, since it concerns Kubernetes"}},
          .run = run_trust};
}

}  // namespace drover::cli
