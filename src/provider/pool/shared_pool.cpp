#include "provider/pool/shared_pool.hpp"

#include <algorithm>

namespace drover::provider {
namespace {

constexpr const char* shared_pool_prefix = "pool/";
constexpr const char* pool_head_key = "pool/head";
constexpr std::string_view pool_hosts_prefix = "pool/hosts/";

struct StoredPoolHost {
  std::int64_t place = 0;
  PoolHost host;
};
DROVER_FIELDS(StoredPoolHost, place, host)

std::string key_of_pool_host(const std::string& name) {
  return std::string(pool_hosts_prefix) + name;
}

/// As many of the first as are sure to fit, sealed, beside the head.
std::vector<store::Write> one_transaction_of(std::vector<store::Write> writes) {
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < std::min(writes.size(), store::most_operations - 1);
       ++count) {
    bytes += writes[count].value ? writes[count].value->size() : 0;
    if (count > 0 && bytes > store::most_bytes / 2) break;
  }
  writes.resize(count);
  return writes;
}

}  // namespace

SharedPool::SharedPool(const Site& site)
    : Pool(site.home),
      store_(*site.shared),
      clock_(site.clock),
      ssh_config_(pool_ssh_config(site)) {}

Task<PoolHosts> SharedPool::read() {
  const async::Semaphore::Permit turn = co_await one_at_a_time_.acquire();
  co_await refresh();
  co_return hosts_;
}

Task<void> SharedPool::change(Edit edit) {
  const async::Semaphore::Permit turn = co_await one_at_a_time_.acquire();
  for (;;) {
    co_await refresh();
    PoolHosts wanted = hosts_;
    edit(wanted);
    if (co_await commit(writes_towards(wanted))) co_return;
  }
}

Task<void> SharedPool::follow() {
  const auto follow_until_outage = [this]() -> Task<void> {
    for (;;) {
      co_await read();
      // The head may be older than the history that is kept.
      const store::Listing head = co_await store_.list(pool_head_key, store::Detail::keys_only);
      if (!head.entries.empty() && head.entries.front().revision != head_) continue;
      co_await store_.changes(pool_head_key, head.revision);
    }
  };
  for (;;) {
    co_await async::attempt(follow_until_outage());  // Whatever needs the pool tells of it.
    co_await clock_.sleep(250ms);
  }
}

Task<void> SharedPool::refresh() {
  const std::optional<store::Entry> head = co_await store_.get(pool_head_key);
  if ((head ? head->revision : 0) == head_) co_return;
  store::Listing listing = co_await store_.list(shared_pool_prefix, store::Detail::with_values);
  store::Revision listed_head = 0;
  std::vector<store::Write> records;
  for (store::Entry& entry : listing.entries) {
    if (entry.key == pool_head_key) {
      listed_head = entry.revision;
    } else {
      records.push_back({std::move(entry.key), std::move(entry.value)});
    }
  }
  head_ = 0;
  hosts_.clear();
  places_.clear();
  take(records);
  head_ = listed_head;
}

void SharedPool::take(const std::vector<store::Write>& writes) {
  for (const auto& [key, value] : writes) {
    const std::string name = key.substr(pool_hosts_prefix.size());
    if (places_.erase(name) > 0) {
      hosts_.erase(std::ranges::find(hosts_, name, &PoolHost::name));
    }
    if (!value) continue;
    auto [place, host] = decode<StoredPoolHost>(*value);
    // Each controller's host may have that file in another place.
    if (host.claim) host.claim->ssh_config = ssh_config_;
    places_[name] = place;
    const auto place_of = [this](const PoolHost& other) { return places_.at(other.name); };
    hosts_.insert(std::ranges::upper_bound(hosts_, place, {}, place_of), std::move(host));
  }
}

std::vector<store::Write> SharedPool::writes_towards(const PoolHosts& wanted) const {
  std::map<std::string, const PoolHost*> unmatched;
  for (const PoolHost& host : hosts_) unmatched[host.name] = &host;
  std::int64_t last_place = hosts_.empty() ? 0 : places_.at(hosts_.back().name);

  std::vector<store::Write> writes;
  for (const PoolHost& host : wanted) {
    const auto known = unmatched.extract(host.name);
    if (known && *known.mapped() == host) continue;
    const std::int64_t place = known ? places_.at(host.name) : ++last_place;
    writes.push_back({key_of_pool_host(host.name), encode(StoredPoolHost{place, host})});
  }
  for (const auto& [name, host] : unmatched) writes.push_back({.key = key_of_pool_host(name)});
  return writes;
}

/// False if another changed the pool first.
Task<bool> SharedPool::commit(std::vector<store::Write> writes) {
  while (!writes.empty()) {
    const std::vector<store::Write> some = one_transaction_of(writes);
    store::Transaction transaction{.conditions = {{pool_head_key, head_}}, .writes = some};
    transaction.writes.push_back({pool_head_key, ""});
    const std::optional<store::Revision> revision = co_await store_.commit(std::move(transaction));
    if (!revision) co_return false;
    take(some);
    head_ = *revision;
    writes.erase(writes.begin(), writes.begin() + std::ssize(some));
  }
  co_return true;
}

}  // namespace drover::provider
