#include "controller/ownership/lease.hpp"

#include <set>

#include "base/log.hpp"
#include "base/text.hpp"

namespace drover::controller {
namespace {

constexpr Duration time_between_renewals = 500ms;

/// A request that etcd lost with its leader is given up in time for two more.
constexpr Duration time_for_a_renewal = 1500ms;

std::string lease_key(const std::string& id) {
  return std::string(leases_prefix) + id;
}

std::string holder_id_of(const store::Entry& lease) {
  return lease.key.substr(leases_prefix.size());
}

Task<store::Listing> list_leases(store::Store& store) {
  return store.list(std::string(leases_prefix), store::Detail::with_values);
}

}  // namespace

Lease::Lease(const Surroundings& surroundings, async::Signal& changed)
    : world_(surroundings), changed_(changed), id_(surroundings.random.token()) {}

Task<void> Lease::run() {
  async::Clock& clock = world_.clock;
  for (;;) {
    const Duration began = clock.elapsed();
    auto in_time = co_await async::attempt(async::within(clock, time_for_a_renewal, renew()));
    if (!in_time.ok()) {
      report(in_time.error());
    } else if (!in_time.value()) {
      report(Error(ErrorKind::disconnected, "the store gave no answer within {}",
                   format_duration(time_for_a_renewal)));
    } else {
      report(std::nullopt);
    }
    changed_.notify();
    co_await clock.sleep(std::max(began + time_between_renewals - clock.elapsed(), 0ms));
  }
}

/// It reads first, since an earlier write may have been made unknown to it.
Task<void> Lease::renew() {
  observe(co_await list_leases(world_.store));
  const auto own = holders_.find(id_);
  const store::Revision revision = own == holders_.end() ? 0 : own->second.revision;
  if (revision == 0 && end_) {
    log_warning("another controller has ended this one's lease, so it takes a new one");
    id_ = world_.random.token();
    end_.reset();
  }

  const Duration began = world_.clock.elapsed();
  const std::optional<store::Revision> written = co_await world_.store.commit(
      {.conditions = {{lease_key(id_), revision}}, .writes = {{lease_key(id_), world_.address}}});
  if (!written) co_return;
  end_ = began + lease_time;
  holders_[id_] = {.address = world_.address, .revision = *written, .since = began};
  co_await evict_the_silent();
}

void Lease::observe(const store::Listing& listing) {
  std::map<std::string, Holder> seen;
  for (const store::Entry& entry : listing.entries) {
    const std::string id = holder_id_of(entry);
    const auto known = holders_.find(id);
    // An outage that cost this controller its lease may have silenced the others too.
    const bool was_silent =
        is_held() && known != holders_.end() && known->second.revision == entry.revision;
    seen[id] = {.address = entry.value,
                .revision = entry.revision,
                .since = was_silent ? known->second.since : world_.clock.elapsed()};
  }
  const std::vector<std::string> peers_before = peers();
  holders_ = std::move(seen);
  if (world_.keep_peers && peers() != peers_before) world_.keep_peers(peers());
}

Task<void> Lease::evict_the_silent() {
  for (const auto& [id, holder] : std::map(holders_)) {
    if (id == id_ || world_.clock.elapsed() - holder.since < time_to_evict) continue;
    if (co_await world_.store.commit({.conditions = {{lease_key(id), holder.revision}},
                                      .writes = {{lease_key(id), std::nullopt}}})) {
      log_warning("the controller at {} has let its lease run out", holder.address);
      holders_.erase(id);
    }
  }
}

void Lease::report(std::optional<Error> trouble) {
  if (trouble && !trouble_) log_warning("cannot renew the lease: {}", trouble->message());
  if (!trouble && trouble_) log_info("the store answers again");
  trouble_ = std::move(trouble);
}

Duration Lease::time_left() const {
  return end_ ? std::max(*end_ - world_.clock.elapsed(), 0ms) : 0ms;
}

void Lease::check_held() const {
  if (is_held()) return;
  if (trouble_ && trouble_->kind() == ErrorKind::limit) throw Error(*trouble_);
  throw Error(ErrorKind::disconnected, "the controller has lost touch with its store")
      .with_hint("{}", trouble_ ? trouble_->message() : "it was held up, and its lease ran out");
}

std::vector<std::string> Lease::peers() const {
  std::set<std::string> addresses;
  for (const auto& [id, holder] : holders_) addresses.insert(holder.address);
  addresses.erase(world_.address);
  return {addresses.begin(), addresses.end()};
}

Task<void> give_up_leases(store::Store& store, std::string address) {
  const store::Listing leases = co_await list_leases(store);
  for (const store::Entry& lease : leases.entries) {
    if (lease.value == address) co_await store.commit({.writes = {{lease.key, std::nullopt}}});
  }
}

Task<std::vector<std::string>> stored_holders(store::Store& store) {
  const store::Listing leases = co_await list_leases(store);
  std::vector<std::string> ids;
  ids.reserve(leases.entries.size());
  for (const store::Entry& lease : leases.entries) {
    ids.push_back(holder_id_of(lease));
  }
  co_return ids;
}

Task<std::vector<std::string>> stored_peers(const Surroundings& world) {
  const store::Listing leases = co_await list_leases(world.store);
  std::set<std::string> addresses;
  for (const store::Entry& lease : leases.entries) addresses.insert(lease.value);
  addresses.erase(world.address);
  co_return std::vector(addresses.begin(), addresses.end());
}

void check_no_peers(const std::vector<std::string>& peers) {
  if (peers.empty()) return;
  throw Error(ErrorKind::refused, "other controllers serve these models, at {}", join(peers, ", "))
      .with_hint(
          "`drover kill-controller --leave` removes one controller alone: run it in each of their "
          "homes first");
}

Task<std::vector<std::string>> living_peers(store::Store& store, async::Clock& clock,
                                            std::string own_address) {
  store::Listing leases = co_await list_leases(store);
  const store::Revision start = leases.revision;
  for (const Duration end = clock.elapsed() + Lease::lease_time;;) {
    std::set<std::string> living;
    bool is_one_silent = false;
    for (const store::Entry& lease : leases.entries) {
      if (lease.value == own_address) continue;
      if (lease.revision > start) living.insert(lease.value);
      is_one_silent = is_one_silent || lease.revision <= start;
    }
    if (!is_one_silent || clock.elapsed() >= end)
      co_return std::vector(living.begin(), living.end());
    co_await clock.sleep(time_between_renewals);
    leases = co_await list_leases(store);
  }
}

}  // namespace drover::controller
