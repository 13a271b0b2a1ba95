#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/pool/choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_add_unit(Invocation& call) {
  const int count = call.arguments.count("num-units", 1).value_or(1);
  const charm::PoolNames pool = co_await names_to_place_on(call);
  wire::client::AddUnits request{.application = call.arguments.operands[0],
                                 .count = count,
                                 .machines = placement_of(call.arguments, count, pool),
                                 .storage = call.arguments.list("attach-storage")};
  Connection model = co_await connect_to_model(call);
  request.machines = co_await with_used_hosts_as_machines(call, model, request.machines);
  call.console.say("Added {}.", join(co_await model.call(wire::client::add_units, request), ", "));
}

}  // namespace

CommandSpec add_unit_command() {
  return {.name = "add-unit",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Add units to an application",
          .examples = {"drover add-unit web -n 2", "drover add-unit web --to 3"},
          .flags = {model_flag(), num_units_flag(), to_flag(), attach_storage_flag()},
          .run = run_add_unit};
}

}  // namespace drover::cli
