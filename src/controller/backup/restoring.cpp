#include "controller/backup/restoring.hpp"

#include "api/tcp.hpp"
#include "controller/backup/home_files.hpp"
#include "controller/home/shared_store.hpp"
#include "controller/home/site.hpp"
#include "controller/workers/summoner.hpp"
#include "model/format.hpp"
#include "model/layout.hpp"
#include "provider/registry.hpp"
#include "store/opening.hpp"

namespace drover::controller::backup {
namespace {

/// Gathers writes into transactions, which fail once another restore has taken the store over.
class Loader {
 public:
  Loader(store::Store& store, store::Revision mark) : store_(store), mark_(mark) {}

  Task<void> write(std::string key, std::optional<std::string> value) {
    const std::size_t size = key.size() + (value ? value->size() : 0);
    if (writes_.size() == store::most_operations || bytes_ + size > store::most_bytes / 2) {
      co_await flush();
    }
    bytes_ += size;
    writes_[std::move(key)] = std::move(value);
  }

  Task<void> flush() {
    store::Transaction transaction{.conditions = {{model::restoring_key, mark_}}};
    for (auto& [key, value] : writes_) transaction.writes.push_back({key, std::move(value)});
    writes_.clear();
    bytes_ = 0;
    if (transaction.writes.empty() || co_await store_.commit(std::move(transaction))) co_return;
    throw Error(ErrorKind::refused, "another restore has taken over this store");
  }

 private:
  store::Store& store_;
  store::Revision mark_;
  std::map<std::string, std::optional<std::string>> writes_;
  std::size_t bytes_ = 0;
};

Error store_is_taken() {
  return Error(ErrorKind::refused, "the store is not empty")
      .with_hint("a restore overwrites nothing, so give it a store of its own");
}

/// Gives the revision of the mark that an unfinished restore left, or 0 for an empty store.
Task<store::Revision> check_vacant(store::Store& store) {
  const store::Listing present = co_await store.list("", store::Detail::keys_only);
  for (const store::Entry& entry : present.entries) {
    if (entry.key == model::restoring_key) co_return entry.revision;
  }
  if (!present.entries.empty()) throw store_is_taken();
  co_return 0;
}

Task<store::Revision> mark_as_restoring(store::Store& store) {
  const store::Revision earlier = co_await check_vacant(store);
  const std::optional<store::Revision> mark = co_await store.commit(
      {.conditions = {{model::restoring_key, earlier}}, .writes = {{model::restoring_key, ""}}});
  if (!mark) throw store_is_taken();
  co_return *mark;
}

Task<std::vector<store::Entry>> entries_under(store::Store& store, std::string prefix,
                                              store::Detail detail = store::Detail::keys_only) {
  co_return (co_await store.list(std::move(prefix), detail)).entries;
}

/// Any agent may have another address for the controller, or a secret that is newer than the copy.
Task<void> summon_every_agent(store::Store& store, Loader& loader) {
  for (const store::Entry& listed : co_await entries_under(
           store, std::string(model::catalogue_prefix), store::Detail::with_values)) {
    const std::string machines = model::prefix_of(listed.value) + model::Machine::table + "/";
    for (const store::Entry& machine : co_await entries_under(store, machines)) {
      co_await loader.write(summons_prefix(listed.value) + machine.key.substr(machines.size()), "");
    }
  }
}

/// What a provider keeps in the home is newer than the backup, so it stays.
std::vector<std::string> put_back_files(const Home& home, const fs::path& backup) {
  std::map<std::string, std::string> files;
  ArchiveReader archive(backup);
  while (const std::optional<Part> part = archive.next()) {
    if (part->kind == PartKind::folder) make_private_folder(home.root() / part->name);
    if (part->kind == PartKind::file) files[part->name] += part->content;
  }
  std::vector<std::string> kept;
  for (const auto& [path, content] : files) {
    if (!fs::exists(home.root() / path)) {
      home.put_back(path, content);
    } else if (read_file(home.root() / path) != content) {
      kept.push_back(path);
    }
  }
  return kept;
}

Task<std::vector<std::string>> models_beyond(store::Store& store, Home home) {
  std::vector<std::string> uuids;
  if (!fs::exists(home.machines_folder())) co_return uuids;
  for (const fs::directory_entry& folder : fs::directory_iterator(home.machines_folder())) {
    const std::string uuid = folder.path().filename();
    if (co_await store.get(model::prefix_of(uuid) + model::path_of<model::Info>(model::only))) {
      continue;
    }
    uuids.push_back(uuid);
  }
  co_return uuids;
}

std::string address_to_keep(const std::string& wanted) {
  try {
    return api::TcpListener(wanted).address();
  } catch (Error& error) {
    if (error.kind() == ErrorKind::invalid) throw;
    throw std::move(error).with_hint(
        "stop the old controller if it still runs; `--listen IP:PORT` chooses another address");
  }
}

}  // namespace

Contents examine(const fs::path& file) {
  Contents contents;
  std::string about = "{}";
  bool stays_in_home = true;
  ArchiveReader archive(file);
  while (const std::optional<Part> part = archive.next()) {
    if (part->kind == PartKind::about) {
      about = part->content;
    } else if (part->kind == PartKind::file || part->kind == PartKind::folder) {
      stays_in_home = stays_in_home && is_backed_up(part->name);
    } else if (part->name.starts_with(model::catalogue_prefix)) {
      const std::string name = part->name.substr(model::catalogue_prefix.size());
      contents.models[name] = part->content;
      if (part->kind == PartKind::erase) contents.models.erase(name);
    }
  }
  contents.about = decode<About>(about);
  model::check_format("the store in " + file.string(), contents.about.store_format);
  if (!stays_in_home) {
    throw Error(ErrorKind::invalid, "the backup {} has a file that is no part of a home",
                file.string());
  }
  return contents;
}

Task<void> load_store(store::Store& store, fs::path file, std::function<void()> finish) {
  Loader loader(store, co_await mark_as_restoring(store));
  for (const store::Entry& leftover : co_await entries_under(store, "")) {
    if (leftover.key != model::restoring_key) co_await loader.write(leftover.key, std::nullopt);
  }
  ArchiveReader archive(file);
  while (std::optional<Part> part = archive.next()) {
    if (part->kind == PartKind::put) co_await loader.write(part->name, std::move(part->content));
    if (part->kind == PartKind::erase) co_await loader.write(part->name, std::nullopt);
  }
  co_await loader.flush();
  co_await summon_every_agent(store, loader);
  finish();
  co_await loader.write(model::restoring_key, std::nullopt);
  co_await loader.flush();
}

Task<Restored> restore(Home home, fs::path file, HomeSettings settings) {
  home.check_restorable();
  Restored restored{.listen = address_to_keep(settings.listen)};
  settings.listen = restored.listen;

  // An etcd that will not do must leave the home as it is.
  std::unique_ptr<store::Store> store;
  if (settings.store.is_etcd()) {
    store = co_await store::open_store(settings.store);
    co_await check_vacant(*store);
  }
  const std::unique_ptr<HomeLock> lock = home.begin_restore();
  if (!store) store = co_await store::open_store({.url = home.store_file()});
  co_await load_store(*store, file, [&] {
    restored.kept = put_back_files(home, file);
    home.finish_restore(settings);
  });
  if (settings.store.is_etcd()) {
    // Before the mark, which lets other controllers join.
    async::SystemClock clock;
    const auto shared = providers_part(*store, home);
    co_await provider::share_home(site_of(home, clock, shared.get()));
    co_await claim_store(*store, home);
  }
  restored.unclaimed = co_await models_beyond(*store, home);
  co_return restored;
}

}  // namespace drover::controller::backup
