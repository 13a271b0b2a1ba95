#include <algorithm>

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/consent.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

/// Empty unless the relation of these two has subordinate units.
std::vector<std::string> subordinate_losses(const wire::ModelStatus& model,
                                            const std::vector<std::string>& names) {
  const auto is_named = [&](const wire::Side& side) {
    return std::ranges::count(names, side.application) + std::ranges::count(names, side.label()) >
           0;
  };
  std::vector<std::string> losses;
  for (const wire::RelationStatus& relation : model.relations) {
    if (relation.scope != wire::Scope::container) continue;
    if (!std::ranges::all_of(relation.sides, is_named)) continue;
    losses.push_back(fmt::format("relation {} {}, and the subordinate units that it made",
                                 relation.sides.front().label(), relation.sides.back().label()));
  }
  return losses;
}

Task<void> run_remove_relation(Invocation& call) {
  const std::vector<std::string>& names = call.arguments.operands;
  const bool force = is_forced(call.arguments);
  Connection model = co_await connect_to_model(call);
  // Juju's command has no --no-prompt, so a script written for it must not be asked.
  if (call.console.input_is_terminal() && call.console.error_is_terminal()) {
    const std::vector<std::string> losses = subordinate_losses(co_await model.status(), names);
    if (!losses.empty()) co_await ask_to_remove(call, losses);
  }
  co_await model.call(wire::client::remove_relation,
                      {.first = names[0], .second = names[1], .force = force});
  call.console.say("Removing the relation of {} and {}.", names[0], names[1]);
}

}  // namespace

CommandSpec remove_relation_command() {
  return {.name = "remove-relation",
          .operands = {"APPLICATION[:ENDPOINT] APPLICATION[:ENDPOINT]", 2, 2},
          .summary = "Remove a relation",
          .details =
              "Subordinate units that are there only for this relation go with it. On a terminal, "
              "it then asks first.",
          .examples = {"drover remove-relation web redis"},
          .flags = {model_flag(), force_flag(), no_wait_flag(), no_prompt_flag()},
          .run = run_remove_relation};
}

}  // namespace drover::cli
