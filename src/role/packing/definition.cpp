#include "role/packing/definition.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "charm/reading.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "jinja/templar.hpp"
#include "playbook/library.hpp"
#include "role/packing/folders.hpp"
#include "role/packing/values.hpp"
#include "wire/names.hpp"
#include "wire/ports.hpp"

namespace drover::role::packing {
namespace {

using playbook::Names;

void refuse_unknown_keys(const yaml::Node& map, const std::string& what, const Names& known) {
  for (const yaml::Entry& entry : map.entries(what))
    charm::refuse_unknown_key(entry.key, what, known);
}

void check_variable_name(const yaml::Node& key) {
  static const data::Regex identifier("[A-Za-z_][A-Za-z0-9_]*");
  const std::string& name = key.text("a variable's name");
  if (!identifier.full_match(name)) {
    throw Error(ErrorKind::invalid, "'{}' is not a valid variable name", name)
        .with_hint("use letters, digits and '_', and do not start with a digit")
        .at(key.place());
  }
  if (!is_set_by_drover(name)) return;
  throw Error(ErrorKind::invalid, "the variable '{}' is drover's to set", name)
      .with_hint("choose a name that is not 'relations', and does not start with 'drover_'")
      .at(key.place());
}

Error nothing_at(const fs::path& path, std::string_view what, const yaml::Node& node) {
  Names neighbours;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), unreadable)) {
    neighbours.push_back(entry.path().filename());
  }
  std::ranges::sort(neighbours);
  Error error =
      Error(ErrorKind::not_found, "there is no {} at {}", what, path.string()).at(node.place());
  const auto nearest = closest_match(path.filename().string(), neighbours);
  if (nearest && *nearest != path.filename())
    return std::move(error).with_hint("did you mean '{}'?", *nearest);
  return std::move(error).with_hint("a path starts from the folder of the file that it is in");
}

fs::path existing_file(const yaml::Node& node, const std::string& what) {
  fs::path path = playbook::tidy_path(charm::path_in(node, "the " + what));
  if (!fs::is_regular_file(path)) throw nothing_at(path, what, node);
  return path;
}

/// So that the order in which they were written does not change the charm.
Json with_sorted_keys(const Json& value) {
  if (!value.is_object()) return value;
  std::map<std::string, Json> sorted;
  for (const auto& entry : value.get_object())
    sorted.emplace(entry.key(), with_sorted_keys(entry.value()));
  return JsonObject(sorted.begin(), sorted.end());
}

class DefinitionReader {
 public:
  DefinitionReader(const charm::WrittenApplication& written, const SharedVault& vault)
      : written_(written), values_(vault) {}

  /// Its role, if it names none, is the one that `start` has.
  Definition read(Definition start) && {
    definition_ = std::move(start);
    read_source();
    read_endpoints();
    read_variables();
    if (const yaml::Node* ports = written_.find("ports")) read_ports(*ports);
    if (const yaml::Node* groups = written_.find("groups")) read_groups(*groups);
    if (const yaml::Node* actions = written_.find("actions")) {
      for (const yaml::Entry& action : actions->entries("'actions'")) read_action(action);
    }
    if (const yaml::Node* teardown = written_.find("teardown"); teardown && !teardown->is_null()) {
      definition_.teardown = read_task_file(*teardown);
    }
    if (const yaml::Node* drift = written_.find("drift")) read_drift(*drift);
    return std::move(definition_);
  }

 private:
  void read_source() {
    const yaml::Node* role = written_.find("role");
    const yaml::Node* playbook = written_.find("playbook");
    if (role != nullptr && playbook != nullptr) {
      throw Error(ErrorKind::invalid, "'role' and 'playbook' cannot both be given")
          .with_hint("keep one; a playbook can list several roles")
          .at(playbook->place());
    }
    if (role == nullptr && playbook == nullptr) return;
    const yaml::Node& node = role != nullptr ? *role : *playbook;
    const std::string& text = node.text(role != nullptr ? "'role'" : "'playbook'");
    const fs::path path = playbook::tidy_path(charm::path_in(node, "the name"));
    definition_.source = values_.text_of(node);
    definition_.folder = playbook::tidy_path(fs::path(node.source().file).parent_path());
    definition_.role_folder.clear();
    definition_.name = as_application_name(path.filename().string());
    if (playbook != nullptr || text.ends_with(".yml") || text.ends_with(".yaml")) {
      definition_.playbook = existing_file(node, "playbook");
      definition_.name = as_application_name(path.stem().string());
    } else if (text.starts_with('.') || text.starts_with('/') ||
               (text.find('/') != std::string::npos &&
                !fs::exists(definition_.folder / "roles" / text))) {
      if (!fs::is_directory(path)) throw nothing_at(path, "role", node);
      definition_.role_folder = path;
    }
  }

  void read_endpoints() {
    using enum wire::Role;
    charm::Metadata declared;
    std::map<std::string, data::Value> publications;
    for (const auto& [section, role] :
         {std::pair{"provides", provider}, {"requires", requirer}, {"peers", peer}}) {
      const yaml::Node* node = written_.find(section);
      if (node == nullptr) continue;
      for (const yaml::Entry& entry : node->entries(fmt::format("'{}'", section))) {
        publications[entry.key.text("an endpoint's name")] = read_endpoint(entry, role);
      }
      charm::add_endpoints(*node, role, declared);
    }
    if (const yaml::Node* flag = written_.find("subordinate")) {
      definition_.is_subordinate = charm::read_subordinate(*flag, declared.endpoints);
    }
    std::ranges::sort(declared.endpoints, {}, &wire::Endpoint::name);
    definition_.endpoints = std::move(declared.endpoints);
    for (const auto& [name, publication] : publications)
      definition_.publications.set(name, publication);
  }

  /// What no charm's endpoint has. Gives what it publishes.
  data::Dict read_endpoint(const yaml::Entry& entry, wire::Role role) {
    const auto& [key, node] = entry;
    const std::string& name = key.text("an endpoint's name");
    if (name == own_peers_endpoint) {
      throw Error(ErrorKind::invalid, "the endpoint '{}' is drover's own", name)
          .with_hint("choose another name")
          .at(key.place());
    }
    if (node.is_scalar()) {
      charm::refuse_vaults(node);
    } else {
      Names known{"interface", "data", "app_data", "limit", "scope"};
      if (role == wire::Role::requirer) known.emplace_back("optional");
      refuse_unknown_keys(node, fmt::format("endpoint '{}'", name), known);
    }
    if (const yaml::Node* interface = node.find("interface")) charm::refuse_vaults(*interface);
    const yaml::Node* optional = node.find("optional");
    if (role == wire::Role::requirer && !(optional && optional->boolean("'optional'"))) {
      definition_.needed_endpoints.insert(name);
    }
    return {{"data", read_bag(node, "data")}, {"app_data", read_bag(node, "app_data")}};
  }

  data::Dict read_bag(const yaml::Node& endpoint, const char* name) {
    const yaml::Node* node = endpoint.find(name);
    if (node == nullptr) return {};
    std::map<std::string, data::Value> sorted;
    for (const auto& [key, value] : node->entries(fmt::format("'{}'", name))) {
      charm::refuse_vaults(key);
      sorted[key.text("a key")] = values_.value_of(value, node->tag() != yaml::Tag::unsafe);
    }
    data::Dict bag;
    for (const auto& [key, value] : sorted) bag.set(key, value);
    return bag;
  }

  void read_variables() {
    const yaml::Node* section = written_.find("vars");
    if (section != nullptr && section->tag() == yaml::Tag::unsafe) {
      throw Error(ErrorKind::not_supported, "'vars' as a whole cannot be !unsafe")
          .with_hint("put the tag on each value")
          .at(section->place());
    }
    for (const auto& [name, entry] : written_.vars) {
      check_variable_name(entry.key);
      definition_.variables.set(values_.text_of(entry.key), values_.value_of(entry.value));
    }
  }

  void read_ports(const yaml::Node& list) {
    for (const yaml::Node& node : list.items("'ports'")) {
      const std::string& text = node.text("a port");
      const data::Value port = values_.value_of(node);
      if (!jinja::has_templates(port))
        charm::checked_at(node, [&] { wire::parse_port_range(text); });
      definition_.ports.push_back(jinja::has_templates(port) ? port : values_.text_of(node));
    }
  }

  void read_groups(const yaml::Node& list) {
    for (const yaml::Node& node : list.items("'groups'")) {
      const std::string& name = node.text("a group's name");
      if (!is_plain_group_name(name)) {
        throw Error(ErrorKind::invalid, "'{}' cannot be the name of a group here", name)
            .with_hint(
                "use letters, digits, '_' and '-'; 'all', 'ungrouped' and 'localhost' are taken")
            .at(node.place());
      }
      definition_.groups.insert(name);
    }
  }

  TaskFile read_task_file(const yaml::Node& node) {
    const std::string& name = node.text("a task file");
    TaskFile file{.name = values_.text_of(node)};
    if (name.empty() || name.starts_with("./") || name.starts_with("../")) {
      file.path = existing_file(node, "task file");
    } else if (definition_.is_playbook()) {
      throw Error(ErrorKind::invalid, "a playbook has no tasks/ of its own to find '{}' in", name)
          .with_hint("give the file's path, starting with ./")
          .at(node.place());
    }
    return file;
  }

  void read_action(const yaml::Entry& entry) {
    const yaml::Node& node = entry.value;
    const std::string name = charm::read_plain_name(entry.key, "action");
    const std::string what = fmt::format("action '{}'", name);
    if (!node.is_scalar())
      refuse_unknown_keys(node, what, {"tasks", "description", "params", "required"});
    const yaml::Node* tasks = node.is_scalar() ? &node : node.find("tasks");
    if (tasks == nullptr)
      throw Error(ErrorKind::invalid, "{} has no 'tasks'", what).at(entry.key.place());

    // A misspelt parameter would be a variable that nothing reads.
    ActionDefinition action{.tasks = read_task_file(*tasks),
                            .declaration = {{"additionalProperties", false}}};
    if (const yaml::Node* description = node.find("description")) {
      action.declaration["description"] = description->text("'description'");
    }
    Names parameters;
    if (const yaml::Node* params = node.find("params")) {
      for (const auto& [key, schema] : params->entries("'params'")) {
        check_variable_name(key);
        schema.entries("a parameter");
        parameters.push_back(key.text("a name"));
      }
      action.declaration["params"] = with_sorted_keys(params->to_json());
    }
    if (const yaml::Node* required = node.find("required")) {
      for (const yaml::Node& item : required->items("'required'")) {
        const std::string& parameter = item.text("a parameter's name");
        if (playbook::is_among(parameter, parameters)) continue;
        throw Error(ErrorKind::invalid, "{} requires '{}', which is not among its 'params'", what,
                    parameter)
            .with_nearest(parameter, parameters)
            .at(item.place());
      }
      action.declaration["required"] = required->to_json();
    }
    definition_.actions.emplace(name, std::move(action));
  }

  void read_drift(const yaml::Node& node) {
    const std::string& text = node.text("'drift'");
    const std::optional<Drift> drift = enum_named<Drift>(text);
    if (!drift) {
      throw Error(ErrorKind::invalid, "'drift' cannot be '{}'", text)
          .with_nearest(text, {"report", "repair", "ignore"})
          .at(node.place());
    }
    definition_.drift = *drift;
  }

  const charm::WrittenApplication& written_;
  ValueReader values_;
  Definition definition_;
};

Definition read_definition_file(const fs::path& file, Definition start, const SharedVault& vault) {
  const yaml::Node root = yaml::load(file, yaml::Tags::kept);
  Names known = charm::role_keys();
  known.insert(known.end(), {"name", "description"});
  refuse_unknown_keys(root, definition_file, known);
  charm::WrittenApplication written{.name = root};
  for (const yaml::Entry& entry : root.entries(definition_file)) written.lay_over(entry);
  if (!written.find("role") && !written.find("playbook") && !is_role_folder(start.folder)) {
    throw Error(ErrorKind::invalid, "{} has no 'role' or 'playbook'", definition_file)
        .with_hint("name one, or put the file in the role's own folder")
        .at({.file = file});
  }

  const std::string name_of_folder = start.name;
  Definition definition = DefinitionReader(written, vault).read(std::move(start));
  definition.name = name_of_folder;
  if (const yaml::Node* name = written.find("name")) {
    definition.name = name->text("'name'");
    charm::checked_at(*name, [&] { wire::check_application_name(definition.name); });
  }
  if (const yaml::Node* text = written.find("description"))
    definition.description = text->text("'description'");
  return definition;
}

}  // namespace

std::string Definition::title() const {
  return fmt::format("the {} '{}'", is_playbook() ? "playbook" : "role", source.as_string());
}

data::Value Definition::templates() const {
  return data::Dict{{"vars", variables}, {"ports", ports}, {"publishes", publications}};
}

Definition read_definition(const charm::WrittenApplication& written, const SharedVault& vault) {
  return DefinitionReader(written, vault).read({.application = written.name.text("a name")});
}

Definition read_folder_definition(const fs::path& folder, const std::string& application,
                                  const SharedVault& vault) {
  const fs::path tidy = playbook::tidy_path(folder);
  Definition definition{.name = as_application_name(tidy.filename().string()),
                        .folder = tidy,
                        .source = tidy.filename().string(),
                        .role_folder = tidy};
  if (const fs::path file = folder / definition_file; fs::exists(file)) {
    definition = read_definition_file(file, std::move(definition), vault);
  }
  definition.application = application.empty() ? definition.name : application;
  return definition;
}

bool is_set_by_drover(std::string_view variable) {
  return variable == "relations" || variable.starts_with("drover_");
}

}  // namespace drover::role::packing
