#include "agent/tools/tool.hpp"
#include "wire/names.hpp"

namespace drover::agent {
namespace {

Task<Json> relation_ids(HookContext& context, const ToolCall& call) {
  const bool has_default = context.hook() && context.hook()->relation;
  if (call.operands.empty() && !has_default) {
    throw Error(ErrorKind::invalid, "name an endpoint, since this is no relation hook");
  }
  const std::string& endpoint =
      call.operands.empty() ? context.hook()->relation->endpoint : call.operands[0];
  JsonArray ids;
  for (const RelationName& relation : context.relations()) {
    if (relation.endpoint == endpoint) ids.emplace_back(relation.label());
  }
  co_return ids;
}

Task<Json> relation_list(HookContext& context, const ToolCall& call) {
  const RelationName relation = chosen_relation(context, call);
  if (call.flags.contains("app")) co_return Json(relation.remote_application);
  co_return to_json(context.members_of(relation.id));
}

Task<Json> relation_get(HookContext& context, const ToolCall& call) {
  const RelationName relation = chosen_relation(context, call);
  const bool of_application = call.flags.contains("app");
  std::string member = context.hook() ? context.hook()->remote_unit : "";
  if (of_application) member = relation.remote_application;
  if (call.operands.size() > 1) member = call.operands[1];
  if (of_application) member = wire::application_of(member);
  if (member.empty()) {
    throw Error(ErrorKind::invalid, "name a unit, since this hook has no remote one")
        .with_hint("relation-get -r {} KEY UNIT", relation.label());
  }
  co_return chosen_setting(co_await context.settings_of(relation.id, member), call);
}

Task<Json> relation_set(HookContext& context, const ToolCall& call) {
  const RelationName relation = chosen_relation(context, call);
  const std::string& unit = context.unit();
  co_await context.change_settings(relation.id,
                                   call.flags.contains("app") ? wire::application_of(unit) : unit,
                                   given_settings(call));
  co_return Json();
}

Task<Json> relation_model_get(HookContext& context, const ToolCall& call) {
  chosen_relation(context, call);
  co_return JsonObject{{"uuid", context.station().config.model_uuid}};
}

}  // namespace

std::vector<Tool> relation_tools() {
  const ToolFlag relation{"relation", "r", "ID", "the relation, if not the hook's own"};
  const ToolFlag application_data{"app", "", "", "the application's settings, not the unit's"};
  return {
      {.name = "relation-ids",
       .operands = "[ENDPOINT]",
       .summary = "List an endpoint's relations",
       .most_operands = 1,
       .prints = true,
       .run = relation_ids},
      {.name = "relation-list",
       .summary = "List the units that have joined a relation",
       .flags = {relation, {"app", "", "", "give the remote application instead"}},
       .prints = true,
       .run = relation_list},
      {.name = "relation-get",
       .operands = "[KEY|- [UNIT]]",
       .summary = "Print a unit's settings in a relation",
       .most_operands = 2,
       .flags = {relation, application_data},
       .prints = true,
       .run = relation_get},
      {.name = "relation-set",
       .operands = "[KEY=VALUE...]",
       .summary = "Change this unit's settings in a relation; an empty value deletes",
       .most_operands = any_number_of_operands,
       .flags = {relation,
                 application_data,
                 {"file", "", "PATH", "also those in a YAML or JSON file; - is the input"}},
       .run = relation_set},
      {.name = "relation-model-get",
       .summary = "Print the model of a relation's other side",
       .flags = {relation},
       .prints = true,
       .run = relation_model_get},
  };
}

}  // namespace drover::agent
