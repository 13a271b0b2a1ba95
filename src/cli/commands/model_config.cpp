#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/settings.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

const char* attribute_source(const wire::client::Setting& setting) {
  return setting.is_set ? "model" : "default";
}

Json model_config_document(const wire::client::Settings& settings) {
  JsonObject document;
  for (const auto& [key, setting] : settings) {
    document[key] = JsonObject{{"Value", setting.value}, {"Source", attribute_source(setting)}};
  }
  return document;
}

std::vector<Row> model_config_rows(const wire::client::Settings& settings) {
  std::vector<Row> rows{{"Attribute", "From", "Value", "Description"}};
  for (const auto& [key, setting] : settings) {
    rows.push_back(
        {key, attribute_source(setting), value_text(setting.value), setting.description});
  }
  return rows;
}

Task<void> run_model_config(Invocation& call) {
  const Format format = format_of(call.arguments);
  const std::string name = chosen_model(call);
  const SettingsRequest request = settings_request(call.arguments, call.arguments.operands, name);

  Connection model = co_await connect_to_model(call, name);
  if (request.changes) {
    co_await model.call(wire::client::set_model_config, written_values(*request.changes));
    co_return;
  }
  const wire::client::Settings settings = co_await model.call(wire::client::model_config, {});
  if (request.key) {
    print_setting(call, settings, *request.key);
  } else if (format != Format::text) {
    call.console.print(render_document(model_config_document(settings), format));
  } else {
    call.console.print(render_table(model_config_rows(settings), call.console.output_has_colour()));
  }
}

}  // namespace

CommandSpec model_config_command() {
  return {
      .name = "model-config",
      .operands = {"[KEY | KEY=VALUE...]", 0, any_number},
      .summary = "Show or change the model's settings",
      .details = "One command's changes are made together or not at all.",
      .examples = {"drover model-config", "drover model-config automatically-retry-hooks=false"},
      .flags = {model_flag(), format_flag(), reset_flag(), file_flag()},
      .run = run_model_config};
}

}  // namespace drover::cli
