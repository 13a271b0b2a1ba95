#include "charm/bundle.hpp"

#include <algorithm>

#include "charm/endpoints.hpp"
#include "charm/reading.hpp"
#include "wire/names.hpp"

namespace drover::charm {
namespace {

constexpr int most_bundle_units = 100'000;

/// The keys of one map of a bundle.
struct Keys {
  std::vector<std::string> accepted;
  std::map<std::string, std::string> unsupported;  ///< Juju's other keys, with what to do instead.
};

Keys top_level_keys() {
  return {{"model", "applications", "relations", "name", "description", "tags", "series",
           "default-base"},
          {{"machines", "remove it: each unit gets a new machine"},
           {"saas", "remove it: only applications of one model can be related"},
           {"bundle", "drover runs machine charms, whose bundles do not have this key"},
           {"services", "rename it to 'applications'"}}};
}

Keys application_keys() {
  const std::string local = "remove it: 'charm' is a local folder or .charm file";
  const std::string all_ports = "remove it: 'expose: true' exposes all the opened ports";
  return {{"charm", "num_units", "scale", "options", "expose", "min_units", "protected", "series",
           "base", "annotations"},
          {{"channel", local},
           {"revision", local},
           {"to", "remove it: each unit gets a new machine"},
           {"constraints", "remove it: a provider's machines are all alike"},
           {"bindings", "remove it: a machine has one address for all endpoints"},
           {"storage", "remove it: units use their machine's disk"},
           {"resources", "remove it, and put the files in the charm"},
           {"devices", "remove it: machines get no devices"},
           {"trust", "remove it: charms get no cloud credentials"},
           {"offers", "remove it: only applications of one model can be related"},
           {"exposed-endpoints", all_ports}}};
}

void check_keys(const yaml::Node& map, const std::string& what, const Keys& keys) {
  for (const yaml::Entry& entry : map.entries(what)) {
    const std::string& key = entry.key.text("a key");
    if (std::ranges::find(keys.accepted, key) != keys.accepted.end()) continue;
    if (keys.unsupported.contains(key)) {
      throw Error(ErrorKind::not_supported, "'{}' in {} is not supported yet", key, what)
          .with_hint("{}", keys.unsupported.at(key))
          .at(entry.key.place());
    }
    throw Error(ErrorKind::invalid, "unknown key '{}' in {}", key, what)
        .with_nearest(key, keys.accepted)
        .at(entry.key.place());
  }
}

fs::path bundle_file(const fs::path& path) {
  if (!fs::exists(path)) {
    throw Error(ErrorKind::not_found, "there is no bundle at {}", path.string())
        .with_hint("give a bundle's file, or a folder that holds bundle.yaml");
  }
  if (path.extension() == ".charm" ||
      (fs::exists(path / "metadata.yaml") && !fs::exists(path / "bundle.yaml"))) {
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

yaml::Node read_bundle_document(const fs::path& file) {
  std::vector<yaml::Node> documents = yaml::load_all(file);
  std::erase_if(documents, [](const yaml::Node& document) { return document.is_null(); });
  if (documents.empty()) throw empty_bundle({.file = file});
  if (documents.size() == 1) return documents.front();
  throw Error(ErrorKind::not_supported, "overlays (further YAML documents) are not supported yet")
      .with_hint("merge this document into the first")
      .at(documents[1].place());
}

/// Loads each charm once, however many applications run it.
class CharmShelf {
 public:
  explicit CharmShelf(fs::path folder) : folder_(std::move(folder)) {}

  std::shared_ptr<const Archive> get(const yaml::Node& node) {
    std::string_view given = node.text("'charm'");
    if (given.empty()) throw Error(ErrorKind::invalid, "'charm' is empty").at(node.place());
    if (given.starts_with("./") && !folder_.empty()) given.remove_prefix(2);

    const fs::path path = folder_ / given;
    std::shared_ptr<const Archive>& archive = loaded_[path];
    if (!archive) {
      archive = std::make_shared<Archive>(checked_at(node, [&] { return load_archive(path); }));
    }
    return archive;
  }

 private:
  fs::path folder_;
  std::map<fs::path, std::shared_ptr<const Archive>> loaded_;
};

int read_unit_count(const yaml::Node& application, const std::string& key, const Metadata& charm) {
  const yaml::Node* node = application.find(key);
  if (node == nullptr) return 0;
  const long long count = node->integer(fmt::format("'{}'", key));
  if (count < 0 || count > most_bundle_units) {
    throw Error(ErrorKind::invalid, "'{}' must be from 0 to {}", key, most_bundle_units)
        .at(node->place());
  }
  if (count > 0 && charm.subordinate) {
    throw Error(ErrorKind::invalid, "{} is a subordinate, so it takes no '{}'", charm.name, key)
        .with_hint("it gets a unit beside each unit of the applications that it is related to")
        .at(node->place());
  }
  return static_cast<int>(count);
}

bool read_flag(const yaml::Node& application, const std::string& key) {
  const yaml::Node* node = application.find(key);
  return node != nullptr && node->boolean(fmt::format("'{}'", key));
}

JsonObject read_settings(const yaml::Node& node, const Options& options) {
  JsonObject values;
  for (const auto& [name, given] : node.entries("'options'")) {
    Json value = read_value(options, name, given);
    for (const char* include : {"include-file://", "include-base64://"}) {
      if (!value.is_string() || !value.get_string().starts_with(include)) continue;
      throw Error(ErrorKind::not_supported, "'{}' is not supported yet", include)
          .with_hint("write the value itself in the bundle")
          .at(given.place());
    }
    if (!value.is_null()) values[name.text("an option's name")] = std::move(value);
  }
  return values;
}

BundleApplication read_application(const yaml::Entry& entry, CharmShelf& charms) {
  const auto& [key, node] = entry;
  const std::string what = fmt::format("application '{}'", key.text("an application's name"));
  check_keys(node, what, application_keys());
  if (node.find("charm") == nullptr) {
    throw Error(ErrorKind::invalid, "{} has no 'charm'", what)
        .with_hint("give the path of its folder or .charm file, relative to the bundle")
        .at(key.place());
  }
  const yaml::Node* scale = node.find("scale");
  if (scale != nullptr && node.find("num_units") != nullptr) {
    throw Error(ErrorKind::invalid, "{} has both 'num_units' and 'scale'", what)
        .with_hint("they mean the same; keep one")
        .at(scale->place());
  }

  BundleApplication application{.place = key.place(), .charm = charms.get(*node.find("charm"))};
  const Metadata& charm = application.charm->metadata;
  application.min_units = read_unit_count(node, "min_units", charm);
  // Fewer than the minimum would have `up --prune` remove units that come straight back.
  application.units =
      std::max(read_unit_count(node, scale ? "scale" : "num_units", charm), application.min_units);
  application.exposed = read_flag(node, "expose");
  application.is_protected = read_flag(node, "protected");
  if (const yaml::Node* options = node.find("options")) {
    application.options = read_settings(*options, charm.options);
  }
  return application;
}

EndpointName read_relation_side(const yaml::Node& node, const Bundle& bundle) {
  if (node.is_map()) {
    throw Error(ErrorKind::invalid, "a side of a relation must be text, not a map")
        .with_hint("write APPLICATION:ENDPOINT with no space after the colon")
        .at(node.place());
  }
  const std::string& text = node.text("a side of a relation");
  const std::string application = text.substr(0, text.find(':'));
  if (!bundle.applications.contains(application)) {
    throw Error(ErrorKind::invalid, "the bundle has no application '{}'", application)
        .with_nearest(application, keys_of(bundle.applications))
        .at(node.place());
  }
  return checked_at(node, [&] { return parse_endpoint_name(text); });
}

std::array<wire::Side, 2> read_relation(const yaml::Node& node, const Bundle& bundle) {
  if (!node.is_list() || node.items("a relation").size() != 2) {
    throw Error(ErrorKind::invalid, "a relation must be a list of two sides")
        .with_hint("like this: - [web:db, redis]")
        .at(node.place());
  }
  const EndpointName first = read_relation_side(node.items("a relation")[0], bundle);
  const EndpointName second = read_relation_side(node.items("a relation")[1], bundle);
  const auto charm_of = [&](const EndpointName& name) -> const Metadata& {
    return bundle.applications.at(name.application).charm->metadata;
  };
  return checked_at(
      node, [&] { return infer_relation(first, charm_of(first), second, charm_of(second)); });
}

void read_relations(const yaml::Node& list, Bundle& bundle) {
  std::map<std::string, yaml::Node> seen;
  std::map<std::string, int> uses;
  for (const yaml::Node& node : list.items("'relations'")) {
    const auto sides = read_relation(node, bundle);
    const auto [first, is_new] = seen.emplace(sides[0].label() + " " + sides[1].label(), node);
    if (!is_new) {
      throw Error(ErrorKind::invalid, "the relation {} is given twice, first on line {}",
                  first->first, first->second.place().line)
          .at(node.place());
    }
    for (const wire::Side& side : sides) {
      if (side.endpoint.limit == 0 || ++uses[side.label()] <= side.endpoint.limit) continue;
      throw Error(ErrorKind::invalid, "one relation too many for {}: its charm's limit is {}",
                  side.label(), side.endpoint.limit)
          .at(node.place());
    }
    bundle.relations.push_back(sides);
  }
}

}  // namespace

Bundle load_bundle(const fs::path& path) {
  const fs::path file = bundle_file(path);
  const yaml::Node root = read_bundle_document(file);
  check_keys(root, "the bundle", top_level_keys());

  Bundle bundle;
  if (const yaml::Node* model = root.find("model")) {
    bundle.model = model->text("'model'");
    checked_at(*model, [&] { wire::check_model_name(*bundle.model); });
  }

  const yaml::Node* applications = root.find("applications");
  if (applications == nullptr) throw empty_bundle(root.place());
  CharmShelf charms(file.parent_path());
  for (const yaml::Entry& entry : applications->entries("'applications'")) {
    const std::string& name = entry.key.text("an application's name");
    checked_at(entry.key, [&] { wire::check_application_name(name); });
    bundle.applications.emplace(name, read_application(entry, charms));
  }
  if (bundle.applications.empty()) throw empty_bundle(applications->place());

  if (const yaml::Node* relations = root.find("relations")) read_relations(*relations, bundle);
  return bundle;
}

}  // namespace drover::charm
