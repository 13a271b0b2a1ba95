#include "simulation/world/store.hpp"

#include <algorithm>

#include "store/limits.hpp"

namespace drover::simulation {
namespace {

Error store_failure() {
  return {ErrorKind::failed, "the store failed: {}", injected};
}

}  // namespace

const store::Entry* MemoryStore::entry_at(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<store::Entry> MemoryStore::entries_under(const std::string& prefix) const {
  std::vector<store::Entry> found;
  for (auto at = entries_.lower_bound(prefix);
       at != entries_.end() && at->first.starts_with(prefix); ++at) {
    found.push_back(at->second);
  }
  return found;
}

std::shared_ptr<void> MemoryStore::count_as_under_way() {
  ++calls_under_way_;
  return {nullptr, [this](void*) { --calls_under_way_; }};
}

Task<void> MemoryStore::await_read() {
  const auto call = count_as_under_way();
  co_await stage_.clock.sleep(stage_.random.up_to(2ms));
  stage_.note_stir(the_controller);
  if (stage_.strikes(Fault::failed_read, "the store")) throw store_failure();
}

Task<std::optional<store::Entry>> MemoryStore::get(std::string key) {
  co_await await_read();
  const store::Entry* entry = entry_at(key);
  co_return entry == nullptr ? std::nullopt : std::optional(*entry);
}

Task<store::Listing> MemoryStore::list(std::string prefix, store::Detail detail) {
  co_await await_read();
  store::Listing listing{entries_under(prefix), revision_};
  if (detail == store::Detail::keys_only) {
    for (store::Entry& entry : listing.entries) entry.value.clear();
  }
  co_return listing;
}

Task<std::optional<store::Revision>> MemoryStore::commit(store::Transaction transaction) {
  store::check_limits(transaction);
  const auto call = count_as_under_way();
  const std::string subject = transaction.writes.empty() ? "" : transaction.writes.back().key;

  const bool is_slow = stage_.strikes(Fault::slow_commit, subject);
  co_await stage_.clock.sleep(stage_.random.up_to(is_slow ? 5s : 3ms));
  if (stage_.strikes(Fault::failed_commit, subject)) throw store_failure();
  const std::optional<store::Revision> revision = apply(transaction);
  stage_.note_stir(the_controller);

  co_await stage_.clock.sleep(stage_.random.up_to(3ms));
  if (stage_.strikes(Fault::doubtful_commit, subject)) throw store_failure();
  co_return revision;
}

std::optional<store::Revision> MemoryStore::apply(const store::Transaction& transaction) {
  for (const store::Condition& condition : transaction.conditions) {
    const store::Entry* entry = entry_at(condition.key);
    if ((entry == nullptr ? 0 : entry->revision) != condition.revision) return std::nullopt;
  }
  ++revision_;
  for (const store::Write& write : transaction.writes) {
    if (write.value) {
      entries_[write.key] = {write.key, *write.value, revision_};
    } else {
      entries_.erase(write.key);
    }
    history_.push_back({revision_, write});
    for (auto& [prefix, changed] : changed_under_) {
      if (write.key.starts_with(prefix)) changed.notify();
    }
  }
  on_commit(transaction.writes);
  return revision_;
}

Task<store::Feed> MemoryStore::changes(std::string prefix, store::Revision after) {
  for (;;) {
    store::Feed feed;
    std::copy_if(std::ranges::upper_bound(history_, after, {}, &store::Change::revision),
                 history_.end(), std::back_inserter(feed.changes),
                 [&](const store::Change& change) { return change.write.key.starts_with(prefix); });
    if (!feed.changes.empty()) co_return feed;
    co_await changed_under_[prefix].wait();
  }
}

}  // namespace drover::simulation
