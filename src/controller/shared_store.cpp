#include "controller/shared_store.hpp"

namespace drover::controller {
namespace {

constexpr const char* authority_key = "authority";

}  // namespace

Task<void> claim_store(store::Store& store, Home home) {
  const std::string mark = home.first().mark();
  if (!home.has_joined()) {
    co_await store.commit({.conditions = {{authority_key, 0}}, .writes = {{authority_key, mark}}});
  }
  const std::optional<store::Entry> found = co_await store.get(authority_key);
  if (found && found->value == mark) {
    // A store that takes no writes says so now, where the lease would only wait.
    co_await store.commit({.writes = {{authority_key, mark}}});
    co_return;
  }
  const std::string url = home.store_location().url;
  if (home.has_joined()) {
    throw Error(ErrorKind::refused, "{} is not the store of the controller in {}", url,
                home.first().root().string())
        .with_hint("leave out --store, and it is the same as that controller's");
  }
  throw Error(ErrorKind::refused, "the store {} belongs to the controller of another home", url)
      .with_hint(
          "to serve the same models, add `--join THAT-HOME`; for others, use another prefix");
}

Task<bool> is_anothers(store::Store& store, Home home) {
  const std::optional<store::Entry> found = co_await store.get(authority_key);
  co_return found && found->value != home.first().mark();
}

Task<void> empty_store(store::Store& store) {
  const store::Listing listing = co_await store.list("", store::Detail::keys_only);
  store::Transaction deletion;
  // Backwards, so that the list of models goes before their records do, and the mark goes last.
  for (auto entry = listing.entries.rbegin(); entry != listing.entries.rend(); ++entry) {
    deletion.writes.push_back({entry->key, std::nullopt});
    if (deletion.writes.size() == store::most_operations) {
      co_await store.commit(std::exchange(deletion, {}));
    }
  }
  co_await store.commit(std::move(deletion));
}

}  // namespace drover::controller
