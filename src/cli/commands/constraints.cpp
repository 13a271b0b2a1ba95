// Showing and setting constraints.

#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

constexpr const char* constraint_keys = "The keys are arch, cores, mem and root-disk.";

Task<void> show_constraints(Invocation& call) {
  const Format format = format_of(call.arguments);
  const std::vector<std::string>& operands = call.arguments.operands;
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  const wire::Constraints& shown =
      operands.empty() ? status.constraints : find_application(status, operands[0]).constraints;
  if (format == Format::text) co_return call.console.say("{}", wire::to_string(shown));
  JsonObject document;
  if (!shown.arch.empty()) document["arch"] = shown.arch;
  if (shown.cores > 0) document["cores"] = shown.cores;
  if (shown.memory_mb > 0) document["mem"] = shown.memory_mb;
  if (shown.disk_mb > 0) document["root-disk"] = shown.disk_mb;
  call.console.print(render_document(document, format));
}

Task<void> run_set_constraints(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const wire::Constraints constraints =
      wire::parse_constraints(join(std::vector(operands.begin() + 1, operands.end()), " "));
  Connection model = co_await connect_to_model(call);
  co_await model.update({.application = operands[0], .constraints = constraints});
}

Task<void> run_set_model_constraints(Invocation& call) {
  const wire::Constraints constraints = wire::parse_constraints(join(call.arguments.operands, " "));
  Connection model = co_await connect_to_model(call);
  co_await model.call(wire::client::constrain_model, constraints);
  const auto check =
      co_await async::attempt(model.call(wire::client::check_constraints, constraints));
  if (check.ok()) co_return;
  call.console.remark("warning: new machines will fail to start, since {}; {}",
                      check.error().message(), check.error().hint());
}

}  // namespace

CommandSpec constraints_command() {
  return {.name = "constraints",
          .operands = {"APPLICATION", 1, 1},
          .summary = "Show the least that an application's machines must have",
          .examples = {"drover constraints db"},
          .flags = {model_flag(), format_flag()},
          .run = show_constraints};
}

CommandSpec set_constraints_command() {
  return {.name = "set-constraints",
          .operands = {"APPLICATION KEY=VALUE...", 2, any_number},
          .summary = "Set the least that an application's later machines must have",
          .details = constraint_keys,
          .examples = {"drover set-constraints db cores=2 mem=4G"},
          .flags = {model_flag()},
          .run = run_set_constraints};
}

CommandSpec model_constraints_command() {
  return {.name = "model-constraints",
          .summary = "Show the least that any of the model's machines must have",
          .examples = {"drover model-constraints"},
          .flags = {model_flag(), format_flag()},
          .run = show_constraints};
}

CommandSpec set_model_constraints_command() {
  return {.name = "set-model-constraints",
          .operands = {"KEY=VALUE...", 1, any_number},
          .summary = "Set the least that the model's later machines must have",
          .details = constraint_keys,
          .examples = {"drover set-model-constraints mem=1G"},
          .flags = {model_flag()},
          .run = run_set_model_constraints};
}

}  // namespace drover::cli
