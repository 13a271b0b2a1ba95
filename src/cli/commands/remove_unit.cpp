#include "cli/calls/removal.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/status/lookup.hpp"
#include "cli/status/losses.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

std::string unit_loss(const wire::ModelStatus& model, const std::string& name,
                      const Arguments& arguments, Subordinates& subordinates) {
  if (!wire::is_unit_name(name)) {
    throw Error(ErrorKind::invalid, "'{}' is not the name of a unit", name)
        .with_hint("a unit is named like web/0; `drover remove-application` removes them all");
  }
  const wire::UnitStatus& unit = find_unit(model, name);
  if (!unit.principal.empty() && unit.life == wire::Life::alive) {
    throw Error(ErrorKind::refused, "{} is a subordinate of {}", name, unit.principal)
        .with_hint("remove that unit, or the relation between their applications");
  }
  check_leaves_a_unit(model, unit, arguments.operands);
  std::string text = "unit " + name;
  for (const wire::UnitStatus* other : subordinates[name])
    text += ", its subordinate " + other->name;
  return fmt::format("{}, and machine {} if that leaves it empty", text, unit.machine);
}

Task<void> run_remove_unit(Invocation& call) {
  std::optional<Subordinates> subordinates;
  const auto describe = [&](const wire::ModelStatus& model, const std::string& name,
                            const Arguments& arguments) {
    if (!subordinates) subordinates = subordinates_in(model);
    return unit_loss(model, name, arguments, *subordinates);
  };
  co_await remove_operands(call, {"unit", wire::client::remove_unit, describe});
}

}  // namespace

CommandSpec remove_unit_command() {
  return {.name = "remove-unit",
          .operands = {"UNIT...", 1, any_number},
          .summary = "Remove units, with their subordinates",
          .details =
              "A machine goes with its last unit. An application that falls below its minimum "
              "gets a new unit.",
          .examples = {"drover remove-unit web/2"},
          .flags = removal_flags({unsupported("--num-units", "name the units, as in web/2")}),
          .run = run_remove_unit};
}

}  // namespace drover::cli
