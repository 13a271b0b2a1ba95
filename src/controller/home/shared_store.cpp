#include "controller/home/shared_store.hpp"

#include <ranges>

#include "provider/registry.hpp"
#include "store/opening.hpp"
#include "store/sealed_store.hpp"

namespace drover::controller {

Task<std::unique_ptr<store::Store>> open_store_of(Home home) {
  auto store = co_await async::attempt(store::open_store(home.store_location()));
  if (!store.failed_with(ErrorKind::disconnected)) co_return std::move(store.value());
  throw Error(ErrorKind::failed, "{}", store.error().message())
      .with_hint("{}", store.error().hint());
}

std::unique_ptr<store::Store> providers_part(store::Store& store, const Home& home) {
  const HomeSettings settings = home.settings().value();
  if (!settings.store.is_etcd() || provider::is_hosted(settings.provider)) return nullptr;
  return std::make_unique<store::SealedStore>(store, providers_prefix, home.secrets_key());
}

Task<void> check_store_is_own(store::Store& store, Home home) {
  const StoreClaim claim = co_await claim_on_store(store, home);
  if (claim == StoreClaim::own) co_return;
  const std::string url = home.store_location().url;
  if (claim == StoreClaim::nobodys) {
    throw Error(ErrorKind::refused, "the store {} has none of this home's models", url)
        .with_hint(
            "if its controllers were removed, `drover kill-controller` clears this home too");
  }
  throw Error(ErrorKind::refused, "the store {} belongs to the controller of another home", url)
      .with_hint(
          "to serve the same models, run `drover invite FILE` there, and give `--join FILE` to a "
          "new home; for others, use another prefix");
}

Task<void> claim_store(store::Store& store, Home home) {
  const std::string mark = home.mark();
  if (!home.has_joined()) {
    co_await store.commit({.conditions = {{authority_key, 0}}, .writes = {{authority_key, mark}}});
  }
  co_await check_store_is_own(store, home);
  // A store that takes no writes says so now, where the lease would only wait.
  co_await store.commit({.writes = {{authority_key, mark}}});
}

Task<StoreClaim> claim_on_store(store::Store& store, Home home) {
  const std::optional<store::Entry> found = co_await store.get(authority_key);
  if (!found) co_return StoreClaim::nobodys;
  co_return found->value == home.mark() ? StoreClaim::own : StoreClaim::anothers;
}

Task<void> empty_store(store::Store& store) {
  const store::Listing listing = co_await store.list("", store::Detail::keys_only);
  store::Transaction deletion;
  // Backwards, so that the list of models goes before their records do. The mark goes last.
  for (const store::Entry& entry : std::views::reverse(listing.entries)) {
    if (entry.key != authority_key) deletion.writes.push_back({entry.key, std::nullopt});
    if (deletion.writes.size() == store::most_operations) {
      co_await store.commit(std::exchange(deletion, {}));
    }
  }
  deletion.writes.push_back({authority_key, std::nullopt});
  co_await store.commit(std::move(deletion));
}

}  // namespace drover::controller
