#include "cli/calls/removal.hpp"
#include "cli/commands/commands.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"

namespace drover::cli {
namespace {

std::string machine_loss(const wire::ModelStatus& model, const std::string& id,
                         const Arguments& arguments) {
  find_machine(model, id);
  std::vector<std::string> units;
  for (const wire::UnitStatus* unit : all_units(model)) {
    if (unit->machine != id) continue;
    check_leaves_a_unit(model, *unit, arguments.operands);
    units.push_back(unit->name);
  }
  if (!units.empty() && !arguments.has("force")) {
    throw Error(ErrorKind::refused, "machine {} has units: {}", id, join(units, ", "))
        .with_hint("remove them first, or add --force to remove them without their hooks");
  }
  return "machine " + id + (units.empty() ? "" : ", with " + join(units, ", "));
}

Task<void> run_remove_machine(Invocation& call) {
  return remove_operands(call, {"machine", wire::client::remove_machine, machine_loss});
}

}  // namespace

CommandSpec remove_machine_command() {
  return {.name = "remove-machine",
          .operands = {"MACHINE...", 1, any_number},
          .summary = "Remove machines",
          .details = "A machine that has units goes only with --force, which removes them too.",
          .examples = {"drover remove-machine 3"},
          .flags = removal_flags(
              {unsupported("--keep-instance", "drover stops every instance that has no machine")}),
          .run = run_remove_machine};
}

}  // namespace drover::cli
