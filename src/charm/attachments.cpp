// A charm's storage and resources.

#include "charm/reading.hpp"
#include "wire/constraints.hpp"

namespace drover::charm {
namespace {

/// "2", "2-4", or "2+".
void read_range(const yaml::Node& node, Store& store) {
  std::string text = node.text("'range'");
  if (text.ends_with('+')) text.back() = '-';
  const std::vector<std::string> ends = split(text, '-');
  const long long least = parse_integer(ends.front()).value_or(-1);
  const long long most = ends.back().empty() ? wire::most_storage_on_a_machine
                                             : parse_integer(ends.back()).value_or(-1);
  if (ends.size() > 2 || least < 0 || most < least || least > wire::most_storage_on_a_machine) {
    throw Error(ErrorKind::invalid, "'range' must be like 2, 2-4 or 2+, and start at {} at most",
                wire::most_storage_on_a_machine)
        .at(node.place());
  }
  store.least = static_cast<int>(least);
  store.most = static_cast<int>(std::min<long long>(most, wire::most_storage_on_a_machine));
}

/// Many charms offer block storage that they can do without, and must still be deployed.
void note_lacking_kind(const yaml::Entry& entry, Store& store) {
  const auto note = [&](const std::string& kind, const yaml::Node& node) {
    store.lacking = kind;
    store.most = 0;
    if (store.least > 0)
      checked_at(node, [&] { check_is_available(store, entry.key.text("a name")); });
  };
  const yaml::Node* type = entry.value.find("type");
  if (type != nullptr && type->text("'type'") != "filesystem") note(type->text("'type'"), *type);
  for (const std::string key : {"shared", "read-only"}) {
    const yaml::Node* flag = entry.value.find(key);
    if (flag != nullptr && flag->boolean("'" + key + "'")) note(key, *flag);
  }
}

Store read_store(const yaml::Entry& entry) {
  const yaml::Node& node = entry.value;
  Store store;
  if (const yaml::Node* location = node.find("location")) {
    const fs::path path = (fs::path(location->text("'location'")) / "").lexically_normal();
    store.location = path.parent_path();
    if (!path.is_absolute() || store.location == "/") {
      throw Error(ErrorKind::invalid, "'location' must be a folder under /").at(location->place());
    }
  }
  if (const yaml::Node* size = node.find("minimum-size")) {
    store.size_mb =
        checked_at(*size, [&] { return wire::parse_megabytes(size->text("'minimum-size'")); });
  }
  if (const yaml::Node* multiple = node.find("multiple"); multiple && multiple->find("range")) {
    read_range(*multiple->find("range"), store);
  }
  note_lacking_kind(entry, store);
  return store;
}

std::string read_file_name(const yaml::Entry& entry) {
  const yaml::Node* type = entry.value.find("type");
  if (type != nullptr && type->text("'type'") != "file") {
    throw Error(ErrorKind::not_supported, "'{}' has the type '{}', and drover has only 'file'",
                entry.key.text("a name"), type->text("'type'"))
        .with_hint("this is a Kubernetes charm; use the machine charm in its place")
        .at(type->place());
  }
  const yaml::Node* given = entry.value.find("filename");
  const yaml::Node& node = given != nullptr ? *given : entry.key;
  const std::string& name = node.text("'filename'");
  if (name.empty() || name == "." || name == ".." || name.find('/') != name.npos) {
    throw Error(ErrorKind::invalid, "'filename' must be a file's name, with no folder")
        .at(node.place());
  }
  return name;
}

}  // namespace

void read_attachments(const yaml::Node& root, Metadata& metadata) {
  if (const yaml::Node* storage = root.find("storage")) {
    for (const yaml::Entry& entry : storage->entries("'storage'")) {
      metadata.stores[read_plain_name(entry.key, "storage")] = read_store(entry);
    }
  }
  if (const yaml::Node* resources = root.find("resources")) {
    for (const yaml::Entry& entry : resources->entries("'resources'")) {
      metadata.resources[read_plain_name(entry.key, "resource")] = read_file_name(entry);
    }
  }
}

void check_is_available(const Store& store, const std::string& name) {
  if (store.lacking.empty()) return;
  throw Error(ErrorKind::not_supported, "cannot give the storage '{}', since '{}' is not supported",
              name, store.lacking)
      .with_hint("storage is a folder on the unit's machine, which that unit alone may write to");
}

const Store& declared_store(const Metadata& charm, const std::string& name) {
  if (charm.stores.contains(name)) return charm.stores.at(name);
  throw Error(ErrorKind::invalid, "the charm {} has no storage '{}'", charm.name, name)
      .with_nearest(name, keys_of(charm.stores));
}

void check_storage_requests(const Metadata& charm, const wire::StorageRequests& requests) {
  for (const auto& [name, request] : requests) {
    const Store& store = declared_store(charm, name);
    if (request.count != 0) check_is_available(store, name);
    const int count = request.count.value_or(store.least);
    if (count >= store.least && count <= store.most) continue;
    throw Error(ErrorKind::invalid, "the charm takes from {} to {} of the storage '{}', not {}",
                store.least, store.most, name, count);
  }
}

void check_resource_name(const Metadata& charm, const std::string& name) {
  if (charm.resources.contains(name)) return;
  throw Error(ErrorKind::invalid, "the charm {} has no resource '{}'", charm.name, name)
      .with_nearest(name, keys_of(charm.resources));
}

}  // namespace drover::charm
