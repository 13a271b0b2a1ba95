#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

Task<void> run_actions(Invocation& call) {
  const Format format = format_of(call.arguments);
  const bool with_schema = call.arguments.has("schema");
  Connection model = co_await connect_to_model(call);
  std::vector<Row> rows{{"Action", "Description"}};
  JsonObject document;
  for (auto [name, action] :
       co_await model.call(wire::client::actions, call.arguments.operands[0])) {
    rows.push_back({name, split(trim(action.description), '\n').front()});
    action.schema["description"] = action.description;
    document[name] = with_schema ? Json(action.schema) : Json(action.description);
  }
  call.console.print(format == Format::text && !with_schema
                         ? render_table(rows, call.console.output_has_colour())
                         : render_document(document, format));
}

}  // namespace

CommandSpec actions_command() {
  return {.name = "actions",
          .aliases = {"list-actions"},
          .operands = {"APPLICATION", 1, 1},
          .summary = "List an application's actions",
          .examples = {"drover actions db --schema"},
          .flags = {model_flag(),
                    format_flag(),
                    {.names = "--schema", .help = "with their parameters"}},
          .run = run_actions};
}

}  // namespace drover::cli
