#include "store/sealed_store.hpp"

#include "base/sealing.hpp"

namespace drover::store {

SealedStore::SealedStore(Store& whole, std::string prefix, std::string sealing_key)
    : whole_(whole), prefix_(std::move(prefix)), sealing_key_(std::move(sealing_key)) {}

Task<std::optional<Entry>> SealedStore::get(std::string key) {
  std::optional<Entry> entry = co_await whole_.get(prefix_ + key);
  if (!entry) co_return std::nullopt;
  co_return Entry{.key = std::move(key),
                  .value = unseal(entry->value, sealing_key_, entry->key),
                  .revision = entry->revision};
}

Task<Listing> SealedStore::list(std::string prefix, Detail detail) {
  Listing listing = co_await whole_.list(prefix_ + prefix, detail);
  for (Entry& entry : listing.entries) {
    if (detail == Detail::with_values) entry.value = unseal(entry.value, sealing_key_, entry.key);
    entry.key.erase(0, prefix_.size());
  }
  co_return listing;
}

Task<std::optional<Revision>> SealedStore::commit(Transaction transaction) {
  for (Condition& condition : transaction.conditions) condition.key.insert(0, prefix_);
  for (auto& [key, value] : transaction.writes) {
    key.insert(0, prefix_);
    if (value) value = seal(*value, sealing_key_, key, random_);
  }
  return whole_.commit(std::move(transaction));
}

Task<Feed> SealedStore::changes(std::string prefix, Revision after) {
  Feed feed = co_await whole_.changes(prefix_ + prefix, after);
  for (Change& change : feed.changes) {
    auto& [key, value] = change.write;
    if (value) value = unseal(*value, sealing_key_, key);
    key.erase(0, prefix_.size());
  }
  co_return feed;
}

}  // namespace drover::store
