#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/text.hpp"
#include "wire/networks.hpp"

namespace drover::cli {
namespace {

Task<void> run_expose(Invocation& call) {
  const std::string& name = call.arguments.operands[0];
  const std::vector<std::string> given = call.arguments.list("to-cidrs");
  if (given.empty() && call.arguments.has("to-cidrs")) {
    throw Error(ErrorKind::invalid, "--to-cidrs names no network")
        .with_hint("leave it out to expose {} to everywhere", name);
  }
  const wire::Networks networks = wire::parse_networks(given);
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = name, .exposed = true, .exposed_to = given});
  call.console.say("Exposed {}{}{}. `drover status` shows its addresses and ports.", name,
                   networks.empty() ? "" : " to ", join(networks, ", "));
  // With no firewall the notes say so, and others can then connect too.
  if (!networks.empty()) call.console.print_error(notes_text(co_await model.status()));
}

}  // namespace

CommandSpec expose_command() {
  return {.name = "expose",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Let the outside reach the ports that an application opened",
          .details =
              "Each run replaces the networks of the last. Without --to-cidrs, anyone may "
              "connect.",
          .examples = {"drover expose haproxy", "drover expose haproxy --to-cidrs 192.0.2.0/24"},
          .flags = {model_flag(),
                    {.names = "--to-cidrs",
                     .value = "NETWORK,...",
                     .help = "let only these networks connect",
                     .repeats = true},
                    unsupported("--endpoints", "all opened ports are exposed together"),
                    unsupported("--to-spaces", "name the networks with --to-cidrs")},
          .run = run_expose};
}

}  // namespace drover::cli
