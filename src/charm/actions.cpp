#include "charm/actions.hpp"

#include "charm/reading.hpp"
#include "charm/schema.hpp"

namespace drover::charm {

std::map<std::string, Action> read_actions(const yaml::Node& actions) {
  std::map<std::string, Action> all;
  for (const auto& [key, node] : actions.entries("actions.yaml")) {
    Action& action = all[read_plain_name(key, "action")];
    action.schema = {{"type", "object"}};
    for (const auto& [word, value] : node.entries("an action")) {
      const std::string& name = word.text("a key");
      if (name == "params") value.entries("'params'");
      if (value.is_null()) continue;
      if (name == "description") {
        action.description = value.text("'description'");
      } else {
        action.schema[name == "params" ? "properties" : name] = value.to_json();
      }
    }
  }
  return all;
}

JsonObject checked_parameters(const Metadata& charm, const std::string& action, JsonObject given) {
  if (!charm.actions.contains(action)) {
    // Juju's clients look for the words in brackets.
    throw Error(ErrorKind::not_found, "the charm {} has no action '{}' (not found)", charm.name,
                action)
        .with_nearest(action, keys_of(charm.actions));
  }
  const JsonObject& schema = charm.actions.at(action).schema;
  Json parameters = std::move(given);
  add_schema_defaults(schema, parameters);
  check_against_schema(schema, parameters, "");
  return std::move(parameters.as_object());
}

}  // namespace drover::charm
