#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"

namespace drover::cli {
namespace {

Task<void> run_add_machine(Invocation& call) {
  if (!call.arguments.operands.empty()) {
    throw Error(ErrorKind::not_supported, "drover cannot add a machine at '{}'",
                call.arguments.operands[0])
        .with_hint("the provider makes every machine; for several, give -n");
  }
  const wire::client::AddMachines request{
      .count = call.arguments.count("num-machines", 1).value_or(1),
      .constraints = constraints_of(call.arguments)};
  Connection model = co_await connect_to_model(call);
  for (const std::string& id : co_await model.call(wire::client::add_machines, request)) {
    call.console.say("Added machine {}.", id);
  }
}

}  // namespace

CommandSpec add_machine_command() {
  return {.name = "add-machine",
          .operands = {"", 0, 1},
          .summary = "Add empty machines",
          .details = "`deploy` and `add-unit` put units on them with --to.",
          .examples = {"drover add-machine -n 2"},
          .flags = {model_flag(),
                    {.names = "-n,--num-machines", .value = "N", .help = "how many (1)"},
                    unsupported("--base,--series", "machines run the system that the provider has"),
                    constraints_flag(),
                    unsupported("--disks", "storage is a folder on the machine's own disk"),
                    unsupported("--private-key,--public-key", "the provider makes every machine")},
          .run = run_add_machine};
}

}  // namespace drover::cli
