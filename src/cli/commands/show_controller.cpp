#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/output/table.hpp"

namespace drover::cli {
namespace {

JsonObject controller_document(const controller::Home& home, const std::string& address,
                               const wire::controller::Overview& overview) {
  const std::string user = pass_in(home).value_or(Pass{.user = user_name}).user;
  JsonObject models;
  for (const wire::controller::ModelSummary& model : overview.models) {
    models[model.name] = JsonObject{
        {"model-uuid", model.uuid}, {"machine-count", model.machines}, {"unit-count", model.units}};
    if (!model.controller.empty())
      models[model.name].as_object()["api-endpoint"] = model.controller;
  }
  const bool is_shared = !overview.controllers.empty();
  const Json endpoints = to_json(is_shared ? overview.controllers : std::vector{address});
  JsonObject document{
      {"pid", overview.pid},
      {"details", JsonObject{{"api-endpoints", endpoints},
                             {"cloud", overview.provider},
                             {"agent-version", wire::juju_version},
                             {"drover-version", overview.version},
                             {"home", home.root().string()},
                             {"ca-cert", ca_certificate_for(home)}}},
      {"models", std::move(models)},
      {"account",
       JsonObject{{"user", user}, {"access", user == user_name ? "superuser" : "login"}}}};
  if (is_shared && home.settings())
    document["details"].as_object()["store"] = home.store_location().url;
  if (const auto current = current_model(home)) {
    document["current-model"] = fmt::format("{}/{}", user_name, *current);
  }
  return document;
}

std::vector<Row> ownership_rows(const wire::controller::Overview& overview) {
  std::vector<Row> rows{{"Controllers", "Models"}};
  for (const std::string& address : overview.controllers) {
    std::vector<std::string> owned;
    for (const auto& model : overview.models) {
      if (model.controller == address) owned.push_back(model.name);
    }
    rows.push_back({address, join(owned, ", ")});
  }
  return rows;
}

Task<void> run_show_controller(Invocation& call) {
  for (const std::string& name : call.arguments.operands) check_controller_name(name);
  const Format format = format_of(call.arguments);
  Connection controller = co_await connect_to_controller(call);
  const wire::controller::Overview overview = co_await controller.overview();
  if (format != Format::text) {
    const JsonObject document{
        {"pid", overview.pid},
        {controller_name, controller_document(call.home, controller.address(), overview)}};
    call.console.print(render_document(document, format));
    co_return;
  }
  std::vector<std::string> models;
  for (const auto& model : overview.models) models.push_back(model.name);
  const bool is_shared = !overview.controllers.empty();
  std::vector<Row> rows{{"Controller", controller_name},
                        {"Version", overview.version},
                        {"Process", std::to_string(overview.pid)},
                        {"Provider", overview.provider},
                        {"Address", controller.address()},
                        {"Home", call.home.root().string()},
                        {"Models", join(models, ", ")}};
  if (is_shared && call.home.settings()) rows.push_back({"Store", call.home.store_location().url});
  call.console.print(render_table(rows));
  if (is_shared) call.console.print("\n" + render_table(ownership_rows(overview)));
}

}  // namespace

CommandSpec show_controller_command() {
  return {.name = "show-controller",
          .operands = {"[NAME]", 0, 1},
          .summary = "Show the controller's process, address and models",
          .examples = {"drover show-controller --format json"},
          .flags = {format_flag(),
                    unsupported("--show-password", "the user has a secret in the home instead")},
          .run = run_show_controller};
}

}  // namespace drover::cli
