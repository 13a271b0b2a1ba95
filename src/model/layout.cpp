#include "model/layout.hpp"

namespace drover::model {
namespace {

using Reader = Change (*)(const std::string& json);

std::map<std::string, Reader> readers_by_table() {
  std::map<std::string, Reader> readers;
  boost::mp11::mp_for_each<Tables>([&]<typename Record>(const Record&) {
    readers[Record::table] = [](const std::string& json) {
      return Change(Delta<Record>{nullptr, std::make_shared<const Record>(decode<Record>(json))});
    };
  });
  return readers;
}

std::string catalogue_key(const Info& info) {
  return std::string(catalogue_prefix) + info.name;
}

}  // namespace

std::string prefix_of(const std::string& uuid) {
  return "model/" + uuid + "/";
}

std::string chunk_path(const std::string& blob, int index) {
  return fmt::format("{}{}/{}", blob_prefix, blob, index);
}

store::Write write_for(const Change& change) {
  const auto stored_form = [](const auto& delta) {
    return delta.after ? std::optional(encode(*delta.after)) : std::nullopt;
  };
  return {path_of(change), std::visit(stored_form, change)};
}

Task<State> load_state(store::Store& store, std::string uuid) {
  State state;
  for (const auto& [table, read] : readers_by_table()) {
    const store::Listing listing =
        co_await store.list(prefix_of(uuid) + table + "/", store::Detail::with_values);
    for (const store::Entry& entry : listing.entries) {
      try {
        state.apply(read(entry.value));
      } catch (const Error& error) {
        throw Error(ErrorKind::failed, "the stored record {} is damaged: {}", entry.key,
                    error.message());
      }
    }
  }
  co_return state;
}

Task<void> create_model(store::Store& store, Info info, ModelConfig config) {
  const std::string prefix = prefix_of(info.uuid);
  store::Transaction creation{.conditions = {{catalogue_key(info), 0}},
                              .writes = {{catalogue_key(info), info.uuid},
                                         {prefix + path_of<Info>(only), encode(info)},
                                         {prefix + path_of<ModelConfig>(only), encode(config)}}};
  if (!co_await store.commit(std::move(creation))) {
    throw Error(ErrorKind::already_exists, "model '{}' already exists", info.name);
  }
}

Task<void> delete_model(store::Store& store, Info info) {
  const std::string info_key = prefix_of(info.uuid) + path_of<Info>(only);
  const store::Listing listing =
      co_await store.list(prefix_of(info.uuid), store::Detail::keys_only);

  store::Transaction deletion;
  for (const store::Entry& entry : listing.entries) {
    if (entry.key == info_key) continue;
    deletion.writes.push_back({entry.key, std::nullopt});
    if (deletion.writes.size() == store::most_operations / 2) {
      co_await store.commit(std::exchange(deletion, {}));
    }
  }
  deletion.writes.push_back({info_key, std::nullopt});
  deletion.writes.push_back({catalogue_key(info), std::nullopt});
  co_await store.commit(std::move(deletion));
}

}  // namespace drover::model
