#include "agent/tools/tool.hpp"

namespace drover::agent {

RelationName chosen_relation(const HookContext& context, const ToolCall& call) {
  const auto given = call.flags.find("relation");
  if (given == call.flags.end()) {
    if (context.hook() && context.hook()->relation) return *context.hook()->relation;
    throw Error(ErrorKind::invalid, "name a relation with -r, since this is no relation hook")
        .with_hint("`relation-ids ENDPOINT` lists them");
  }
  const std::optional<long long> id = parse_integer(split(given->second, ':').back());
  if (!id) throw Error(ErrorKind::invalid, "'{}' is not a relation's id", given->second);
  for (const RelationName& relation : context.relations()) {
    if (relation.id == *id) return relation;
  }
  // Charms match on the last three words.
  throw Error(ErrorKind::not_found, "-r {}: relation not found", given->second);
}

void check_endpoint(const HookContext& context, const std::string& endpoint) {
  const std::set<std::string>& known = context.remote().view.endpoints;
  if (known.contains(endpoint)) return;
  throw Error(ErrorKind::invalid, "the charm has no endpoint '{}'", endpoint)
      .with_nearest(endpoint, {known.begin(), known.end()});
}

wire::Bag given_settings(const ToolCall& call) {
  wire::Bag settings = call.settings;
  for (const std::string& pair : call.operands) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Error(ErrorKind::invalid, "expected KEY=VALUE, but found '{}'", pair);
    }
    settings[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return settings;
}

Json chosen_setting(const wire::Bag& bag, const ToolCall& call) {
  if (call.operands.empty() || call.operands[0] == "-") return to_json(bag);
  const auto found = bag.find(call.operands[0]);
  return found == bag.end() ? Json() : Json(found->second);
}

}  // namespace drover::agent
