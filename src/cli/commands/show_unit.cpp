#include "cli/calls/connection.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/model_choice.hpp"
#include "cli/output/format.hpp"
#include "cli/status/lookup.hpp"
#include "wire/names.hpp"

namespace drover::cli {
namespace {

JsonObject relation_document(const wire::client::RelationContents& relation) {
  const auto member = [](const std::optional<wire::Bag>& bag) {
    return JsonObject{{"in-scope", bag.has_value()}, {"data", to_json(bag.value_or(wire::Bag()))}};
  };
  JsonObject document{{"relation-id", relation.id},
                      {"endpoint", relation.endpoint},
                      {"related-endpoint", relation.remote_endpoint},
                      {"application-data", to_json(relation.remote_application)},
                      {"local-unit", member(relation.own)}};
  JsonObject units;
  for (const auto& [name, bag] : relation.units) units[name] = member(bag);
  if (!units.empty()) document["related-units"] = units;
  return document;
}

Task<void> run_show_unit(Invocation& call) {
  const Format format = format_of(call.arguments);
  Connection model = co_await connect_to_model(call);
  const wire::ModelStatus status = co_await model.status();
  JsonObject document;
  for (const std::string& name : call.arguments.operands) {
    const wire::UnitStatus& unit = find_unit_or_leader(status, name);
    const wire::ApplicationStatus& application =
        find_application(status, wire::application_of(name));
    JsonObject shown{{"machine", unit.machine},
                     {"opened-ports", to_json(port_names(unit.ports))},
                     {"public-address", unit.addresses.public_address},
                     {"charm", charm_url(application)},
                     {"leader", unit.is_leader},
                     {"life", name_of(unit.life)}};
    if (!application.version.empty()) shown["workload-version"] = application.version;
    JsonArray relations;
    for (const auto& relation : co_await model.call(wire::client::relations_of, unit.name))
      relations.emplace_back(relation_document(relation));
    if (!relations.empty()) shown["relation-info"] = relations;
    document[unit.name] = shown;
  }
  call.console.print(render_document(document, format));
}

}  // namespace

CommandSpec show_unit_command() {
  return {.name = "show-unit",
          .operands = {"UNIT...", 1, any_number},
          .summary = "Show a unit, with all that its relations hold",
          .examples = {"drover show-unit web/0"},
          .flags = {model_flag(), format_flag()},
          .run = run_show_unit};
}

}  // namespace drover::cli
