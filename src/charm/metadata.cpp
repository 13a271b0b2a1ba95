#include "charm/metadata.hpp"

#include <algorithm>
#include <climits>

#include "charm/reading.hpp"
#include "wire/names.hpp"

namespace drover::charm {
namespace {

constexpr const char* implicit_endpoint = "juju-info";

void refuse_kubernetes(const yaml::Node& root) {
  const yaml::Node* containers = root.find("containers");
  if (containers == nullptr || containers->entries("'containers'").empty()) return;
  throw Error(ErrorKind::not_supported, "this is a Kubernetes charm, since it has 'containers'")
      .with_hint("use the machine charm in its place; its name usually lacks the '-k8s'")
      .at(containers->place());
}

std::string read_charm_name(const yaml::Node& root) {
  const yaml::Node* node = root.find("name");
  if (node == nullptr) throw Error(ErrorKind::invalid, "the charm has no 'name'").at(root.place());
  const std::string& name = node->text("the charm's name");
  checked_at(*node, [&] { wire::check_application_name(name); });
  return name;
}

bool has_endpoint(const Metadata& metadata, const std::string& name) {
  return std::ranges::count(metadata.endpoints, name, &wire::Endpoint::name) != 0;
}

/// The name becomes part of hooks' file names, and of "application:endpoint".
std::string read_endpoint_name(const yaml::Node& key, const Metadata& so_far) {
  std::string name = read_plain_name(key, "endpoint");
  if (has_endpoint(so_far, name)) {
    throw Error(ErrorKind::invalid, "the charm has two endpoints named '{}'", name).at(key.place());
  }
  return name;
}

wire::Scope read_scope(const yaml::Node& node, wire::Role role) {
  const std::string& name = node.text("'scope'");
  const auto scope = enum_named<wire::Scope>(name);
  if (!scope) {
    throw Error(ErrorKind::invalid, "unknown scope '{}'", name)
        .with_nearest(name, {"global", "container"})
        .at(node.place());
  }
  if (role == wire::Role::peer && scope == wire::Scope::container) {
    throw Error(ErrorKind::not_supported, "a peer endpoint cannot have 'scope: container'")
        .at(node.place());
  }
  return *scope;
}

wire::Endpoint read_endpoint(const std::string& name, wire::Role role, const yaml::Node& node) {
  wire::Endpoint endpoint{.name = name, .role = role};
  const std::string what = fmt::format("endpoint '{}'", name);
  if (!node.is_scalar()) {
    refuse_misspelled_keys(node, what, {"interface", "scope", "limit", "optional"});
  }
  if (const yaml::Node* interface = node.is_scalar() ? &node : node.find("interface")) {
    endpoint.interface = interface->text("'interface'");
  }
  if (endpoint.interface.empty()) {
    throw Error(ErrorKind::invalid, "{} has no 'interface'", what).at(node.place());
  }
  if (const yaml::Node* scope = node.find("scope")) endpoint.scope = read_scope(*scope, role);
  if (const yaml::Node* limit = node.find("limit"); limit != nullptr && !limit->is_null()) {
    const long long most = limit->integer("'limit'");
    if (most < 0 || most > INT_MAX) {
      throw Error(ErrorKind::invalid, "'limit' must be from 0 to {}", INT_MAX).at(limit->place());
    }
    endpoint.limit = static_cast<int>(most);
  }
  return endpoint;
}

void read_endpoints(const yaml::Node& root, Metadata& metadata) {
  using enum wire::Role;
  for (const auto& [section, role] :
       {std::pair{"provides", provider}, {"requires", requirer}, {"peers", peer}}) {
    const yaml::Node* declared = root.find(section);
    if (declared == nullptr) continue;
    declared->entries(fmt::format("'{}'", section));
    add_endpoints(*declared, role, metadata);
  }
  if (const yaml::Node* bindings = root.find("extra-bindings")) {
    for (const yaml::Entry& entry : bindings->entries("'extra-bindings'")) {
      metadata.extra_bindings.push_back(read_endpoint_name(entry.key, metadata));
    }
  }
  if (!has_endpoint(metadata, implicit_endpoint)) {
    metadata.endpoints.push_back(
        {.name = implicit_endpoint, .interface = implicit_endpoint, .implicit = true});
  }
}

std::set<std::string> read_named_secrets(const yaml::Node* role) {
  std::set<std::string> secrets;
  const yaml::Node* list = role != nullptr ? role->find("secrets") : nullptr;
  if (list == nullptr) return secrets;
  for (const yaml::Node& name : list->items("'secrets'")) secrets.insert(name.text("a secret"));
  return secrets;
}

int read_revision(const yaml::Node& node) {
  if (node.is_null()) return 0;
  const auto revision = parse_integer(node.text("the revision"));
  if (revision && *revision >= 0 && *revision <= INT_MAX) return static_cast<int>(*revision);
  throw Error(ErrorKind::invalid, "the revision must be a whole number from 0 to {}", INT_MAX)
      .at(node.place());
}

}  // namespace

void add_endpoints(const yaml::Node& section, wire::Role role, Metadata& metadata) {
  for (const auto& [key, node] : section.entries("the endpoints")) {
    metadata.endpoints.push_back(read_endpoint(read_endpoint_name(key, metadata), role, node));
  }
}

bool read_subordinate(const yaml::Node& node, const std::vector<wire::Endpoint>& endpoints) {
  if (!node.boolean("'subordinate'")) return false;
  const auto attaches = [](const wire::Endpoint& endpoint) {
    return endpoint.role == wire::Role::requirer && endpoint.scope == wire::Scope::container;
  };
  if (std::ranges::any_of(endpoints, attaches)) return true;
  throw Error(ErrorKind::invalid, "a subordinate needs a 'requires' endpoint of 'scope: container'")
      .with_hint(
          "for any principal: requires: {{host: {{interface: juju-info, scope: container}}}}")
      .at(node.place());
}

std::string read_plain_name(const yaml::Node& key, const std::string& what) {
  const std::string& name = key.text("a name");
  if (name.find_first_of("abcdefghijklmnopqrstuvwxyz") != 0 ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != name.npos) {
    throw Error(ErrorKind::invalid, "'{}' is not a valid {} name", name, what)
        .with_hint("use lower-case letters, digits, '-' and '_', and start with a letter")
        .at(key.place());
  }
  return name;
}

Metadata read_metadata(const Contents& contents, const fs::path& origin) {
  const auto parse_member = [&](const std::string& name) {
    const Member* file = find_file(contents, name);
    const auto inside = contents.lower_bound(name + "/");
    const bool is_folder = inside != contents.end() && inside->first.starts_with(name + "/");
    if (file == nullptr && (is_folder || contents.contains(name))) {
      throw Error(ErrorKind::invalid, "the charm's '{}' is not a file", name);
    }
    return yaml::parse(file == nullptr ? "" : std::string_view(file->data), origin / name);
  };
  if (find_file(contents, "metadata.yaml") == nullptr) {
    throw Error(ErrorKind::invalid, "the charm has no metadata.yaml")
        .with_hint("it must be at the top of the archive, not in a folder");
  }

  const yaml::Node root = parse_member("metadata.yaml");
  // Other keys are passed over, so "requries" would quietly give a charm with no endpoints.
  refuse_misspelled_keys(
      root, "metadata.yaml",
      {"name", "subordinate", "provides", "requires", "peers", "extra-bindings"});
  refuse_kubernetes(root);
  const yaml::Node* role = root.find(role_key);
  Metadata metadata{.name = read_charm_name(root),
                    .revision = read_revision(parse_member("revision")),
                    .options = read_options(parse_member("config.yaml"), role != nullptr),
                    .actions = read_actions(parse_member("actions.yaml")),
                    .is_role = role != nullptr,
                    .secrets = read_named_secrets(role)};
  read_attachments(root, metadata);
  read_endpoints(root, metadata);
  if (const yaml::Node* flag = root.find("subordinate")) {
    metadata.subordinate = read_subordinate(*flag, metadata.endpoints);
  }
  return metadata;
}

}  // namespace drover::charm
