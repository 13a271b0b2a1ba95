#include "role/packing/charm_files.hpp"

#include "charm/reading.hpp"
#include "data/tagged_yaml.hpp"
#include "role/packing/plays.hpp"
#include "role/packing/values.hpp"
#include "wire/secrets.hpp"

namespace drover::role::packing {
namespace {

const char* section_of(wire::Role role) {
  if (role == wire::Role::peer) return "peers";
  return role == wire::Role::provider ? "provides" : "requires";
}

std::set<std::string> secrets_named_by(const Definition& definition) {
  std::set<std::string> secrets;
  for_each_leaf(definition.templates(), [&](const data::Value& leaf) {
    const auto reference =
        leaf.is_string() ? wire::secret_reference_in(leaf.as_string()) : std::nullopt;
    if (reference) secrets.insert(reference->secret);
  });
  return secrets;
}

JsonObject metadata_document(const Definition& definition, bool sees_peers) {
  JsonObject document{{"name", definition.name}};
  if (!definition.description.empty()) document["description"] = definition.description;
  if (definition.is_subordinate) document["subordinate"] = true;
  std::vector<wire::Endpoint> endpoints = definition.endpoints;
  if (sees_peers)
    endpoints.push_back(
        {.name = own_peers_endpoint, .role = wire::Role::peer, .interface = "drover-role"});
  for (const wire::Endpoint& endpoint : endpoints) {
    Json& section = document[section_of(endpoint.role)];
    if (section.is_null()) section.emplace_object();
    JsonObject& entry = section.get_object()[endpoint.name].emplace_object();
    entry["interface"] = endpoint.interface;
    if (endpoint.scope == wire::Scope::container) entry["scope"] = "container";
    if (endpoint.limit > 0) entry["limit"] = endpoint.limit;
  }
  document[charm::role_key] = JsonObject{{"secrets", to_json(secrets_named_by(definition))}};
  return document;
}

JsonObject config_document(const charm::Options& options) {
  JsonObject all;
  for (const auto& [name, option] : options) {
    JsonObject& entry = all[name].emplace_object();
    entry["type"] = option.type;
    if (!option.default_value.is_null()) entry["default"] = option.default_value;
    if (!option.description.empty()) entry["description"] = option.description;
    if (!option.choices.empty())
      entry["choices"] = JsonArray(option.choices.begin(), option.choices.end());
  }
  return {{"options", std::move(all)}};
}

void add_playbooks(Cargo& cargo, const Study& study, Manifest& manifest) {
  const Definition& definition = study.definition();
  const fs::path folder = cargo.play_folder();
  const data::Value role = study.role() ? cargo.name_of(*study.role()) : "";
  const auto add = [&](const std::string& name, const data::Value& play) {
    const fs::path place = folder / fmt::format("drover-{}.yml", name);
    cargo.add(place, {.data = data::write_tagged_yaml(data::List{play})});
    return place.string();
  };
  const auto add_for = [&](const std::string& name, const TaskFile& file) {
    const fs::path place = file.path.empty() ? "" : cargo.place_of(file.path);
    return add(name, study.play_of(file, role, ("/" / place).lexically_relative("/" / folder)));
  };
  manifest.playbook = definition.is_playbook() ? cargo.place_of(definition.playbook).string()
                                               : add("main", play_of_role(role));
  if (definition.teardown) manifest.teardown = add_for("teardown", *definition.teardown);
  for (const auto& [name, action] : definition.actions)
    manifest.actions[name] = add_for("action-" + name, action.tasks);
}

}  // namespace

void add_charm_files(Cargo& cargo, const Study& study, const Traits& traits) {
  const Definition& definition = study.definition();
  Manifest manifest{.groups = {study.groups().begin(), study.groups().end()},
                    .needed_endpoints = definition.needed_endpoints,
                    .needed_options = traits.options.needed,
                    .drift = definition.drift,
                    .needs_python = traits.needs_python};
  for (const wire::Endpoint& endpoint : definition.endpoints)
    manifest.endpoints.insert(endpoint.name);
  add_playbooks(cargo, study, manifest);
  JsonObject actions;
  for (const auto& [name, action] : definition.actions) actions[name] = action.declaration;

  cargo.add("dispatch",
            {.executable = true, .data = fmt::format("#!/bin/sh\nexec {}\n", wire::role_runner)});
  cargo.add("metadata.yaml",
            {.data = yaml::dump(metadata_document(definition, traits.sees_peers))});
  cargo.add("config.yaml", {.data = yaml::dump(config_document(traits.options.options))});
  cargo.add("actions.yaml", {.data = yaml::dump(actions)});
  cargo.add(manifest_file, {.data = encode(manifest) + "\n"});
  cargo.add(templates_file, {.data = data::write_tagged_yaml(definition.templates())});
}

}  // namespace drover::role::packing
