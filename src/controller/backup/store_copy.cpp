#include "controller/backup/store_copy.hpp"

#include <map>
#include <set>

#include "base/text.hpp"

namespace drover::controller::backup {
namespace {

/// A store has no snapshots. So this lists the keys, and reads each. If any has changed by then,
/// it replays the feed from the listing on, until that has told of them all.
class StoreCopy {
 public:
  StoreCopy(store::Store& store, WriteSink sink) : store_(store), sink_(std::move(sink)) {}

  /// False if the feed no longer reached back. What was copied counts towards the next attempt.
  Task<bool> attempt() {
    const store::Listing listing = co_await store_.list("", store::Detail::keys_only);
    co_await drop_unlisted(listing);
    std::set<std::string> overtaken;
    for (const store::Entry& listed : listing.entries) {
      if (copied_.contains(listed.key) && copied_.at(listed.key) == listed.revision) continue;
      std::optional<store::Entry> entry = co_await store_.get(listed.key);
      if (entry && entry->revision == listed.revision) {
        co_await copy({listed.key, std::move(entry->value)}, listed.revision);
      } else {
        overtaken.insert(listed.key);
      }
    }
    co_return co_await replay(listing.revision, std::move(overtaken));
  }

 private:
  Task<void> drop_unlisted(const store::Listing& listing) {
    std::map<std::string, store::Revision> unlisted = copied_;
    for (const store::Entry& listed : listing.entries) unlisted.erase(listed.key);
    for (const std::string& key : keys_of(unlisted)) co_await copy({.key = key}, listing.revision);
  }

  Task<bool> replay(store::Revision reached, std::set<std::string> overtaken) {
    while (!overtaken.empty()) {
      store::Feed feed = co_await store_.changes("", reached);
      if (feed.compacted) co_return false;
      for (store::Change& change : feed.changes) {
        overtaken.erase(change.write.key);
        reached = change.revision;
        co_await copy(std::move(change.write), change.revision);
      }
    }
    co_return true;
  }

  Task<void> copy(store::Write write, store::Revision revision) {
    if (write.value) {
      copied_[write.key] = revision;
    } else {
      copied_.erase(write.key);
    }
    return sink_(std::move(write));
  }

  store::Store& store_;
  WriteSink sink_;
  std::map<std::string, store::Revision> copied_;
};

}  // namespace

Task<void> copy_store(store::Store& store, WriteSink sink) {
  constexpr int most_attempts = 10;
  StoreCopy copy(store, std::move(sink));
  for (int attempts = 0; attempts < most_attempts; ++attempts) {
    if (co_await copy.attempt()) co_return;
  }
  throw Error(ErrorKind::limit, "the store changes faster than it can be copied")
      .with_hint("try again once the uploads of charms and resources are over");
}

}  // namespace drover::controller::backup
