#include "charm/bundle_documents.hpp"

#include <algorithm>

#include "charm/reading.hpp"

namespace drover::charm {
namespace {

/// The keys of one map of a bundle.
struct Keys {
  std::vector<std::string> accepted;
  std::map<std::string, std::string> unsupported;  ///< Juju's other keys, with what to do instead.
};

Keys top_level_keys() {
  return {{"model", "applications", "relations", "name", "description", "tags", "series",
           "default-base", "machines"},
          {{"saas", "remove it: only applications of one model can be related"},
           {"bundle", "drover runs machine charms, whose bundles do not have this key"},
           {"services", "rename it to 'applications'"}}};
}

Keys application_keys() {
  const std::string local = "remove it: 'charm' is a local folder or .charm file";
  const std::string all_ports = "remove it: 'expose: true' exposes all the opened ports";
  Keys keys{{"charm", "num_units", "scale", "options", "expose", "min_units", "protected", "series",
             "base", "annotations", "to", "constraints", "storage", "resources", "trust", "batch"},
            {{"channel", local},
             {"revision", local},
             {"bindings", "remove it: a machine has one address for all endpoints"},
             {"devices", "remove it: machines get no devices"},
             {"offers", "remove it: only applications of one model can be related"},
             {"exposed-endpoints", all_ports}}};
  std::ranges::copy(role_keys(), std::back_inserter(keys.accepted));
  return keys;
}

void check_keys(const yaml::Node& map, const std::string& what, const Keys& keys) {
  for (const yaml::Entry& entry : map.entries(what)) {
    const std::string& key = entry.key.text("a key");
    if (keys.unsupported.contains(key)) {
      throw Error(ErrorKind::not_supported, "'{}' in {} is not supported", key, what)
          .with_hint("{}", keys.unsupported.at(key))
          .at(entry.key.place());
    }
    refuse_unknown_key(entry.key, what, keys.accepted);
  }
}

fs::path bundle_file(const fs::path& path) {
  if (!fs::exists(path)) {
    throw Error(ErrorKind::not_found, "there is no bundle at {}", path.string())
        .with_hint("give a bundle's file, or a folder that holds bundle.yaml");
  }
  if (path.extension() == ".charm" ||
      ((fs::exists(path / "metadata.yaml") || fs::exists(path / "role.yaml")) &&
       !fs::exists(path / "bundle.yaml"))) {
    throw Error(ErrorKind::invalid, "{} is a charm, not a bundle", path.string())
        .with_hint("`drover deploy` takes a charm");
  }
  if (!fs::is_directory(path)) return path;
  if (fs::exists(path / "bundle.yaml")) return path / "bundle.yaml";
  throw Error(ErrorKind::not_found, "{} has no bundle.yaml", path.string())
      .with_hint("if the bundle has another name, give its file");
}

Error empty_bundle(Place place) {
  return Error(ErrorKind::invalid, "the bundle is empty: it has no applications")
      .with_hint("list them under 'applications:'; to remove everything, use `drover down`")
      .at(std::move(place));
}

void merge_section(WrittenMap& map, const yaml::Entry& section) {
  for (const yaml::Entry& entry :
       section.value.entries(fmt::format("'{}'", section.key.text("a key")))) {
    map.insert_or_assign(entry.key.text("a key"), entry);
  }
}

void merge_application(WrittenBundle& bundle, const yaml::Entry& written) {
  const std::string& name = written.key.text("an application's name");
  const std::string what = fmt::format("application '{}'", name);
  check_keys(written.value, what, application_keys());
  WrittenApplication& application =
      bundle.applications.try_emplace(name, WrittenApplication{.name = written.key}).first->second;
  // These two are one setting, so a later document may override either with the other.
  if (written.value.find("num_units") != nullptr) application.keys.erase("scale");
  if (written.value.find("scale") != nullptr) application.keys.erase("num_units");
  // So are these three.
  const std::array sources{"charm", "role", "playbook"};
  if (std::ranges::any_of(sources, [&](const char* key) { return written.value.find(key); })) {
    for (const char* key : sources) application.keys.erase(key);
  }
  for (const yaml::Entry& entry : written.value.entries(what)) application.lay_over(entry);
}

void remove_application(WrittenBundle& bundle, const std::string& name) {
  bundle.applications.erase(name);
  const auto is_its_side = [&](const yaml::Node& side) {
    return side.is_scalar() && split(side.text("a side"), ':').front() == name;
  };
  std::erase_if(bundle.relations, [&](const yaml::Node& relation) {
    return relation.is_list() && std::ranges::any_of(relation.items("a relation"), is_its_side);
  });
}

void merge_document(WrittenBundle& bundle, const yaml::Node& root) {
  check_keys(root, "the bundle", top_level_keys());
  for (const auto& [key, value] : root.entries("the bundle")) {
    if (key.text("a key") != "applications") refuse_vaults(value);
  }
  if (const yaml::Node* model = root.find("model")) bundle.model = *model;
  if (const yaml::Node* machines = root.find("machines")) {
    for (const yaml::Entry& machine : machines->entries("'machines'")) {
      check_keys(machine.value, "a machine",
                 {{"constraints", "series", "base", "annotations"}, {}});
    }
    bundle.machines = *machines;
  }
  if (const yaml::Node* applications = root.find("applications")) {
    for (const yaml::Entry& entry : applications->entries("'applications'")) {
      const std::string& name = entry.key.text("an application's name");
      if (entry.value.is_null() && bundle.applications.contains(name)) {
        remove_application(bundle, name);
      } else {
        merge_application(bundle, entry);
      }
    }
  }
  if (const yaml::Node* relations = root.find("relations")) {
    std::ranges::copy(relations->items("'relations'"), std::back_inserter(bundle.relations));
  }
}

}  // namespace

const yaml::Node* WrittenApplication::find(const std::string& key) const {
  const auto found = keys.find(key);
  return found == keys.end() ? nullptr : &found->second.value;
}

void WrittenApplication::lay_over(const yaml::Entry& entry) {
  const std::string& key = entry.key.text("a key");
  const bool has_templates =
      key == "vars" || key == "provides" || key == "requires" || key == "peers";
  if (!has_templates) refuse_vaults(entry.value);
  if (key == "options") merge_section(options, entry);
  if (key == "storage") merge_section(storage, entry);
  if (key == "resources") merge_section(resources, entry);
  if (key == "vars") merge_section(vars, entry);
  keys.insert_or_assign(key, entry);
}

const std::vector<std::string>& role_keys() {
  static const std::vector<std::string> keys{"role",   "playbook",    "provides", "requires",
                                             "peers",  "subordinate", "ports",    "vars",
                                             "groups", "actions",     "teardown", "drift"};
  return keys;
}

WrittenBundle read_bundle_documents(const fs::path& bundle, const std::vector<fs::path>& overlays) {
  std::vector<fs::path> files{bundle_file(bundle)};
  files.insert(files.end(), overlays.begin(), overlays.end());
  WrittenBundle written;
  Place last{.file = files.front()};
  for (const fs::path& file : files) {
    for (const yaml::Node& document : yaml::load_all(file, yaml::Tags::kept)) {
      if (document.is_null()) continue;
      merge_document(written, document);
      const yaml::Node* applications = document.find("applications");
      last = (applications != nullptr ? *applications : document).place();
    }
  }
  if (written.applications.empty()) throw empty_bundle(last);
  return written;
}

fs::path path_in(const yaml::Node& node, const std::string& what) {
  std::string_view given = node.text(what);
  if (given.empty()) throw Error(ErrorKind::invalid, "{} is empty", what).at(node.place());
  const fs::path folder = fs::path(node.place().file).parent_path();
  if (given.starts_with("./") && !folder.empty()) given.remove_prefix(2);
  return folder / given;
}

}  // namespace drover::charm
