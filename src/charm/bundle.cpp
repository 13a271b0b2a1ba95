#include "charm/bundle.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "charm/bundle_documents.hpp"
#include "charm/endpoints.hpp"
#include "charm/reading.hpp"
#include "wire/names.hpp"
#include "wire/networks.hpp"

namespace drover::charm {
namespace {

constexpr int most_bundle_units = 100'000;

/// Loads each charm once, however many applications run it.
class CharmShelf {
 public:
  explicit CharmShelf(RolePacker* packer) : packer_(packer) {}

  std::shared_ptr<const Archive> get(const WrittenApplication& application,
                                     const std::string& what) {
    const yaml::Node* node = application.find("charm");
    if (node == nullptr) return pack(application, what);
    for (const std::string& key : role_keys()) {
      if (application.find(key) == nullptr) continue;
      throw Error(ErrorKind::invalid, "{} has 'charm', so it cannot have '{}'", what, key)
          .with_hint(
              "that goes with 'role' or 'playbook' in place of 'charm', or in a folder's role.yaml")
          .at(application.keys.at(key).key.place());
    }
    const fs::path path = path_in(*node, "'charm'");
    if (loaded_.contains(path)) return loaded_.at(path);
    auto archive = std::make_shared<const Archive>(checked_at(*node, [&] {
      return packer_ ? packer_->load(path, application.name.text("a name")) : load_archive(path);
    }));
    // What a playbook needs depends on its application's name.
    if (!archive->metadata.is_role) loaded_.emplace(path, archive);
    return archive;
  }

 private:
  std::shared_ptr<const Archive> pack(const WrittenApplication& application,
                                      const std::string& what) {
    const Place place = application.name.place();
    if (application.find("role") == nullptr && application.find("playbook") == nullptr) {
      throw Error(ErrorKind::invalid, "{} has no 'charm', 'role' or 'playbook'", what)
          .with_hint("give the path of its folder or .charm file, relative to the bundle")
          .at(place);
    }
    if (packer_ == nullptr)
      throw Error(ErrorKind::not_supported, "this command takes no roles").at(place);
    return std::make_shared<const Archive>(
        checked_at(application.name, [&] { return packer_->pack(application); }));
  }

  RolePacker* packer_;
  std::map<fs::path, std::shared_ptr<const Archive>> loaded_;
};

int read_unit_count(const WrittenApplication& application, const std::string& key,
                    const Metadata& charm) {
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

bool read_flag(const WrittenApplication& application, const std::string& key) {
  const yaml::Node* node = application.find(key);
  return node != nullptr && node->boolean(fmt::format("'{}'", key));
}

void read_exposure(const WrittenApplication& written, BundleApplication& application) {
  const yaml::Node* networks = written.find("expose");
  if (networks == nullptr || !networks->is_list()) {
    application.exposed = read_flag(written, "expose");
    return;
  }
  std::vector<std::string> parsed;
  for (const yaml::Node& node : networks->items("'expose'")) {
    parsed.push_back(checked_at(node, [&] { return wire::parse_network(node.text("a network")); }));
  }
  application.exposed_to = checked_at(*networks, [&] { return wire::parse_networks(parsed); });
  application.exposed = !parsed.empty();
}

JsonObject read_settings(const WrittenMap& written, const Options& options) {
  JsonObject values;
  for (const auto& [key, entry] : written) {
    const auto& [name, given] = entry;
    Json value = read_value(options, name, given);
    for (const char* include : {"include-file://", "include-base64://"}) {
      if (!value.is_string() || !value.get_string().starts_with(include)) continue;
      throw Error(ErrorKind::not_supported, "'{}' is not supported", include)
          .with_hint("write the value itself in the bundle")
          .at(given.place());
    }
    if (!value.is_null()) values[key] = std::move(value);
  }
  return values;
}

void read_storage_and_resources(const WrittenApplication& written, BundleApplication& application) {
  const Metadata& charm = application.charm->metadata;
  for (const auto& [name, entry] : written.storage) {
    checked_at(entry.value, [&] {
      application.storage[name] = wire::parse_storage_request(entry.value.text("storage"));
      check_storage_requests(charm, application.storage);
    });
  }
  for (const auto& [name, entry] : written.resources) {
    checked_at(entry.key, [&] { check_resource_name(charm, name); });
    const fs::path file = path_in(entry.value, "a resource's file");
    application.resources[name] = {
        file, checked_at(entry.value, [&] { return sha256(read_resource(file)); })};
  }
}

int read_batch(const yaml::Node& node) {
  const long long batch = node.integer("'batch'");
  if (batch >= 0 && batch <= most_bundle_units) return static_cast<int>(batch);
  throw Error(ErrorKind::invalid, "'batch' must be from 0 to {}", most_bundle_units)
      .at(node.place());
}

BundleApplication read_application(const WrittenApplication& node, CharmShelf& charms) {
  const yaml::Node& key = node.name;
  const std::string what = fmt::format("application '{}'", key.text("an application's name"));
  const yaml::Node* scale = node.find("scale");
  if (scale != nullptr && node.find("num_units") != nullptr) {
    throw Error(ErrorKind::invalid, "{} has both 'num_units' and 'scale'", what)
        .with_hint("they mean the same; keep one")
        .at(scale->place());
  }

  BundleApplication application{.place = key.place(), .charm = charms.get(node, what)};
  const Metadata& charm = application.charm->metadata;
  application.min_units = read_unit_count(node, "min_units", charm);
  // Fewer than the minimum would have `up --prune` remove units that come straight back.
  application.units =
      std::max(read_unit_count(node, scale ? "scale" : "num_units", charm), application.min_units);
  read_exposure(node, application);
  application.is_protected = read_flag(node, "protected");
  application.is_trusted = read_flag(node, "trust");
  application.options = read_settings(node.options, charm.options);
  if (const yaml::Node* batch = node.find("batch")) application.batch = read_batch(*batch);
  if (const yaml::Node* text = node.find("constraints"))
    application.constraints = read_constraints(*text);
  read_storage_and_resources(node, application);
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

void read_relations(const std::vector<yaml::Node>& list, Bundle& bundle) {
  std::map<std::string, yaml::Node> seen;
  std::map<std::string, int> uses;
  for (const yaml::Node& node : list) {
    const auto sides = read_relation(node, bundle);
    const auto [first, is_new] = seen.emplace(sides[0].label() + " " + sides[1].label(), node);
    if (!is_new && first->second.place().file != node.place().file)
      continue;  // An overlay repeats it.
    if (!is_new) {
      throw Error(ErrorKind::invalid, "the relation {} is given twice, first on line {}",
                  first->first, first->second.place().line)
          .at(node.place());
    }
    for (const wire::Side& side : sides) {
      if (side.endpoint.limit == 0 || ++uses[side.label()] <= side.endpoint.limit) continue;
      throw Error(
          ErrorKind::invalid, "one relation too many for {}: its {}'s limit is {}", side.label(),
          bundle.applications.at(side.application).charm->metadata.is_role ? "role" : "charm",
          side.endpoint.limit)
          .at(node.place());
    }
    bundle.relations.push_back(sides);
  }
}

}  // namespace

Bundle load_bundle(const fs::path& path, const std::vector<fs::path>& overlays,
                   const PoolNames& pool, RolePacker* packer) {
  const WrittenBundle written = read_bundle_documents(path, overlays);
  Bundle bundle;
  if (written.model) {
    bundle.model = written.model->text("'model'");
    checked_at(*written.model, [&] { wire::check_model_name(*bundle.model); });
  }
  CharmShelf charms(packer);
  for (const auto& [name, application] : written.applications) {
    checked_at(application.name, [&] { wire::check_application_name(name); });
    bundle.applications.emplace(name, read_application(application, charms));
  }
  read_placements(written, pool, bundle);
  read_relations(written.relations, bundle);
  return bundle;
}

}  // namespace drover::charm
