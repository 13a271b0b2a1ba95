#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "cli/status/lookup.hpp"

namespace drover::cli {
namespace {

using wire::controller::ModelSummary;

Json models_document(const std::vector<ModelSummary>& models,
                     const std::optional<std::string>& current) {
  JsonArray list;
  for (const ModelSummary& model : models) {
    list.push_back(JsonObject{{"name", fmt::format("{}/{}", user_name, model.name)},
                              {"short-name", model.name},
                              {"model-uuid", model.uuid},
                              {"model-type", "iaas"},
                              {"controller-name", controller_name},
                              {"owner", user_name},
                              {"cloud", model.provider},
                              {"life", name_of(model.life)},
                              {"status", JsonObject{{"current", model_state(model.life)}}},
                              {"machine-count", model.machines},
                              {"application-count", model.applications},
                              {"unit-count", model.units}});
    if (!model.controller.empty()) list.back().as_object()["api-endpoint"] = model.controller;
  }
  JsonObject document{{"models", std::move(list)}};
  if (current) document["current-model"] = *current;
  return document;
}

std::vector<Row> models_rows(const std::vector<ModelSummary>& models,
                             const std::optional<std::string>& current, bool is_shared) {
  std::vector<Row> rows{{"Model", "Provider", "Status", "Machines", "Apps", "Units"}};
  if (is_shared) rows.back().emplace_back("Controller");
  for (const ModelSummary& model : models) {
    rows.push_back({model.name + (model.name == current ? "*" : ""), model.provider,
                    model_state(model.life), std::to_string(model.machines),
                    std::to_string(model.applications), std::to_string(model.units)});
    if (is_shared)
      rows.back().emplace_back(model.controller.empty() ? "none yet" : model.controller);
  }
  return rows;
}

Task<void> run_models(Invocation& call) {
  check_controller_name(call.arguments.text("controller"));
  const Format format = format_of(call.arguments);
  Connection controller = co_await connect_to_controller(call);
  const wire::controller::Overview overview = co_await controller.overview();
  const std::vector<ModelSummary>& models = overview.models;
  const std::optional<std::string> current = current_model(call.home);
  if (format != Format::text) {
    call.console.print(render_document(models_document(models, current), format));
  } else if (models.empty()) {
    call.console.say("There are no models. `drover add-model NAME` makes one.");
  } else {
    const bool is_shared = !overview.controllers.empty();
    call.console.print(
        render_table(models_rows(models, current, is_shared), call.console.output_has_colour()));
  }
}

}  // namespace

CommandSpec models_command() {
  return {.name = "models",
          .aliases = {"list-models"},
          .summary = "List the models",
          .details = "A star marks the current one.",
          .examples = {"drover models"},
          .flags = {format_flag(), controller_flag()},
          .run = run_models};
}

}  // namespace drover::cli
