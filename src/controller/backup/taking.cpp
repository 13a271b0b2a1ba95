#include "controller/backup/taking.hpp"

#include "controller/backup/home_files.hpp"
#include "controller/backup/store_copy.hpp"
#include "controller/home/shared_store.hpp"
#include "controller/ownership/owners.hpp"
#include "model/format.hpp"

namespace drover::controller::backup {

namespace {

/// Leases and the like, which the next controllers write for themselves.
bool is_of_running_controllers(const std::string& key) {
  return key.starts_with(leases_prefix) || key.starts_with(owners_prefix) || key == authority_key;
}

}  // namespace

Task<void> take(store::Store& store, Home home, Timestamp now, ByteSink sink) {
  constexpr std::size_t least_piece = std::size_t{256} * 1024;
  ArchiveWriter archive;
  const auto add = [&](Part part) -> Task<void> {
    archive.add(part);
    if (archive.waiting_bytes() >= least_piece) co_await sink(archive.take_bytes());
  };

  const int store_format = co_await model::usable_format(store);
  const HomeSettings settings = home.settings().value();
  co_await add({.kind = PartKind::about,
                .content = encode(About{.taken = now,
                                        .version = DROVER_VERSION,
                                        .store_format = store_format,
                                        .provider = settings.provider,
                                        .listen = settings.listen,
                                        .provider_options = settings.provider_options})});
  co_await copy_store(store, [&](store::Write write) -> Task<void> {
    if (is_of_running_controllers(write.key) || write.key.starts_with(providers_prefix)) co_return;
    co_await add({write.value ? PartKind::put : PartKind::erase, write.key,
                  std::move(write.value).value_or("")});
  });
  // A provider notes an instance before the store does, so these cover every machine of the copy.
  for (Part& part : co_await parts_of_home(home, store)) co_await add(std::move(part));
  archive.finish();
  co_await sink(archive.take_bytes());
}

}  // namespace drover::controller::backup
