#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"

namespace drover::cli {
namespace {

Task<void> run_integrate(Invocation& call) {
  const std::vector<std::string>& names = call.arguments.operands;
  Connection model = co_await connect_to_model(call);
  const wire::RelationStatus relation =
      co_await model.call(wire::client::add_relation, {.first = names[0], .second = names[1]});
  call.console.say("Related {} and {}.", relation.sides.front().label(),
                   relation.sides.back().label());
}

}  // namespace

CommandSpec integrate_command() {
  return {.name = "integrate",
          .aliases = {"relate", "add-relation"},
          .operands = {"APPLICATION[:ENDPOINT] APPLICATION[:ENDPOINT]", 2, 2},
          .summary = "Relate two applications",
          .details = "An endpoint may be left out if only one fits.",
          .examples = {"drover integrate web redis", "drover integrate web:db redis:db"},
          .flags = {model_flag(), unsupported("--via", "a relation stays inside one model")},
          .run = run_integrate};
}

}  // namespace drover::cli
