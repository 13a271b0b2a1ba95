#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_resolved(Invocation& call) {
  const bool retry = !call.arguments.has("no-retry");
  std::vector<wire::client::Resolve> requests;
  for (const std::string& unit : call.arguments.operands) {
    // To the API, no name means every unit.
    if (unit.empty()) throw Error(ErrorKind::invalid, "a unit's name cannot be empty");
    requests.push_back({.unit = unit, .retry = retry});
  }
  if (requests.empty() != call.arguments.has("all")) {
    throw Error(ErrorKind::invalid, "drover resolved needs either units or --all")
        .with_hint("for example: drover resolved web/0");
  }
  if (requests.empty()) requests.push_back({.retry = retry});

  Connection model = co_await connect_to_model(call);
  auto outcomes = co_await model.call_each(wire::client::resolve, requests);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    auto& outcome = outcomes[i];
    if (!outcome.ok()) {
      call.fail(outcome.error());
      continue;
    }
    if (outcome.value().empty()) {
      const std::string& asked = requests.at(i).unit;
      call.console.say("{} in error.", asked.empty() ? "No unit is" : asked + " is not");
    }
    for (const std::string& unit : outcome.value()) {
      call.console.say("{} will {} its failed hook.", unit, retry ? "retry" : "skip");
    }
  }
}

}  // namespace

CommandSpec resolved_command() {
  return {.name = "resolved",
          .aliases = {"resolve"},
          .operands = {"[UNIT...]", 0, any_number},
          .summary = "Have a unit retry its failed hook now, or skip it",
          .examples = {"drover resolved web/0", "drover resolved --all --no-retry"},
          .flags = {model_flag(),
                    {.names = "--all", .help = "every unit that is in error"},
                    {.names = "--no-retry", .help = "go on as if the hook had succeeded"}},
          .run = run_resolved};
}

}  // namespace drover::cli
