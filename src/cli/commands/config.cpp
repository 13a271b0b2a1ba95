#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/input/placement.hpp"
#include "cli/input/settings.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

const char* option_source(const wire::client::Setting& setting) {
  if (setting.is_set) return "user";
  return setting.value.is_null() ? "unset" : "default";
}

Json config_document(const wire::ApplicationStatus& application,
                     const wire::client::Settings& settings) {
  JsonObject options;
  for (const auto& [key, setting] : settings) {
    JsonObject& option = options[key].emplace_object();
    option["type"] = setting.type;
    if (!setting.value.is_null()) option["value"] = setting.value;
    option["source"] = option_source(setting);
    if (!setting.default_value.is_null()) option["default"] = setting.default_value;
    option["description"] = setting.description;
  }
  const JsonObject trust{{"type", "bool"}, {"value", application.is_trusted}, {"default", false}};
  return JsonObject{{"application", application.name},
                    {"application-config", JsonObject{{"trust", trust}}},
                    {"settings", std::move(options)}};
}

/// A role's list may fill a screen.
std::string value_in_table(const Json& value) {
  constexpr std::size_t widest = 60;
  const std::string text = value_text(value);
  return value.is_structured() && text.size() > widest
             ? valid_utf8(text.substr(0, widest - 3)) + "..."
             : text;
}

std::vector<Row> config_rows(const wire::client::Settings& settings) {
  std::vector<Row> rows{{"Option", "Type", "From", "Value", "Description"}};
  for (const auto& [key, setting] : settings) {
    rows.push_back({key, setting.type, option_source(setting), value_in_table(setting.value),
                    split(trim(setting.description), '\n').front()});
  }
  return rows;
}

charm::Options options_in(const wire::client::Settings& settings) {
  charm::Options options;
  for (const auto& [key, setting] : settings) options[key] = {.type = setting.type};
  return options;
}

Task<void> run_config(Invocation& call) {
  const std::vector<std::string>& operands = call.arguments.operands;
  const std::string& application = operands[0];
  const Format format = format_of(call.arguments);
  const SettingsRequest request =
      settings_request(call.arguments, {operands.begin() + 1, operands.end()}, application);

  const std::optional<int> batch = call.arguments.count("batch", 0);
  const bool rolls_back = call.arguments.has("rollback");
  if (rolls_back && (request.changes || request.key))
    throw Error(ErrorKind::invalid, "--rollback takes no keys or values");
  if (batch && !rolls_back && !request.changes)
    throw Error(ErrorKind::invalid, "--batch needs a change to roll out");

  Connection model = co_await connect_to_model(call);
  if (rolls_back) {
    co_await model.call(wire::client::rollback, {.application = application, .batch_once = batch});
    co_return call.console.say("Returning {} to its earlier config.", application);
  }
  const wire::client::Settings settings = co_await model.call(wire::client::config, application);
  if (request.changes) {
    co_await model.update({.application = application,
                           .config = checked_values(*request.changes, options_in(settings)),
                           .batch_once = batch});
  } else if (request.key) {
    print_setting(call, settings, *request.key);
  } else if (format != Format::text) {
    const wire::ModelStatus status = co_await model.status();
    call.console.print(
        render_document(config_document(find_application(status, application), settings), format));
  } else {
    call.console.print(render_table(config_rows(settings), call.console.output_has_colour()));
  }
}

}  // namespace

CommandSpec config_command() {
  return {
      .name = "config",
      .operands = {"APPLICATION [KEY | KEY=VALUE...]", 1, any_number},
      .summary = "Show or change an application's options",
      .details =
          "One command's changes are made together or not at all. KEY=@PATH takes the value "
          "from a file. A role's lists and maps are written in YAML, and no value is ever a "
          "template.",
      .examples = {"drover config web", "drover config web port",
                   "drover config web port=8080 --reset title", "drover config web 'names=[a, b]'"},
      .flags = {model_flag(), format_flag(), reset_flag(), file_flag(), batch_flag(),
                rollback_flag()},
      .run = run_config};
}

}  // namespace drover::cli
