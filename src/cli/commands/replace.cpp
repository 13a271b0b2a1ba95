#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

Task<void> run_replace(Invocation& call) {
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const std::string id = find_machine(status, call.arguments.operands[0]).id;
  std::vector<std::string> losses{
      fmt::format("machine {}, with its files{}", id, storage_loss(status, id, true))};
  for (const wire::UnitStatus* unit : all_units(status)) {
    if (unit->machine != id) continue;
    check_leaves_a_unit(status, *unit, {id});
    losses.push_back(fmt::format("unit {}, without its hooks", unit->name));
  }
  co_await ask_to_remove(call, losses);
  const std::string successor =
      co_await model.call(wire::client::replace_machine,
                          {.name = id, .destroys_storage = call.arguments.has("destroy-storage")});
  if (successor.empty()) {
    co_return call.console.say(
        "Machine {} is given up. Its units were being removed, so none takes its place.", id);
  }
  call.console.say("Machine {} takes the place of machine {}, whose agent is revoked.", successor,
                   id);
}

}  // namespace

CommandSpec replace_command() {
  return {.name = "replace",
          .operands = {"MACHINE", 1, 1},
          .summary = "Give a machine up, and put new units in the place of its own",
          .details =
              "The old agent is revoked at once, and the old instance is stopped. The new units go "
              "on one new machine.",
          .examples = {"drover replace 3"},
          .flags = {model_flag(), no_prompt_flag(), destroy_storage_flag()},
          .run = run_replace};
}

}  // namespace drover::cli
