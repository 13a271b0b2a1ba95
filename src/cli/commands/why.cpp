#include "cli/calls/connection.hpp"
#include "cli/calls/waiting.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

Task<void> run_why(Invocation& call) {
  const Format format = format_of(call.arguments);
  const std::string& name = call.arguments.operands[0];
  if (name.empty()) throw Error(ErrorKind::invalid, "name a unit, an application or a machine");
  Connection model = co_await connect_to_model(call);
  const std::vector<wire::client::Obstacle> reasons = co_await model.call(wire::client::why, name);
  if (format != Format::text)
    co_return call.console.print(render_document(to_json(reasons), format));
  if (reasons.empty())
    call.console.say("{} is waiting for nothing.",
                     wire::is_machine_id(name) ? "machine " + name : name);
  for (const wire::client::Obstacle& reason : reasons)
    call.console.print(printable(obstacle_text(reason)));
}

}  // namespace

CommandSpec why_command() {
  return {.name = "why",
          .operands = {"UNIT|APPLICATION|MACHINE", 1, 1},
          .summary = "Say what something waits for, and what would free it",
          .details = "Each indented line is what the one above it waits for.",
          .examples = {"drover why web", "drover why 3"},
          .flags = {model_flag(), format_flag()},
          .run = run_why};
}

}  // namespace drover::cli
