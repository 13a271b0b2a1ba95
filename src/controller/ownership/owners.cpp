#include "controller/ownership/owners.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "controller/ownership/following.hpp"

namespace drover::controller {

std::map<std::string, std::string> share_out(const std::map<std::string, std::string>& owners,
                                             const std::vector<std::string>& holders) {
  std::map<std::string, std::string> given;
  if (holders.empty()) return given;
  std::map<std::string, int> loads;
  for (const std::string& holder : holders) loads[holder] = 0;
  for (const auto& [model, owner] : owners) {
    if (loads.contains(owner)) ++loads[owner];
  }
  for (const auto& [model, owner] : owners) {
    if (loads.contains(owner)) continue;
    auto& [holder, load] =
        *std::ranges::min_element(loads, {}, [](const auto& each) { return each.second; });
    given[model] = holder;
    ++load;
  }
  return given;
}

Owners::Owners(const Surroundings& surroundings, async::Signal& changed)
    : world_(surroundings), changed_(changed), lease_(surroundings, changed) {}

Task<void> Owners::run() {
  async::Worker worker;
  worker.spawn(lease_.run());
  worker.spawn(follow_prefix(world_, owners_prefix, std::bind_front(&Owners::take_listing, this)));
  co_await worker.run(claim_whatever_is_due());
}

void Owners::take_listing(const store::Listing& listing) {
  claims_.emplace();
  for (const store::Entry& claim : listing.entries) claims_->emplace(claim.key, claim);
  changed_.notify();
}

/// Whether a claim won shows in the next listing. One that failed is made again.
Task<void> Owners::claim_whatever_is_due() {
  for (;;) {
    co_await changed_.wait();
    if (due_claims(keys_of(lease_.holders())).empty()) continue;
    // The lease learns of a controller that has just joined only at its next renewal.
    auto holders = co_await async::attempt(stored_holders(world_.store));
    if (!holders.ok()) continue;
    for (store::Transaction& claim : due_claims(holders.value())) {
      if (!(co_await async::attempt(world_.store.commit(std::move(claim)))).ok()) break;
    }
  }
}

/// All that is known here may be out of date, so each claim compares what it rests on.
std::vector<store::Transaction> Owners::due_claims(const std::vector<std::string>& holders) const {
  if (!claims_ || !lease_.is_held()) return {};
  std::map<std::string, std::string> owners;
  for (const store::Entry& model : models_) owners[model.value] = claim_on(model.value).value;
  std::map<std::string, std::string> given = share_out(owners, holders);

  std::vector<store::Transaction> claims;
  for (const store::Entry& model : models_) {
    if (given[model.value] != lease_.id()) continue;
    const store::Entry former = claim_on(model.value);
    claims.push_back({.conditions = {{model.key, model.revision},
                                     {former.key, former.revision},
                                     {std::string(leases_prefix) + former.value, 0}},
                      .writes = {{former.key, lease_.id()}}});
  }
  return claims;
}

/// With no value, at revision 0, if there is none.
store::Entry Owners::claim_on(const std::string& uuid) const {
  const std::string key = owners_prefix + uuid;
  return claims_ && claims_->contains(key) ? claims_->at(key) : store::Entry{.key = key};
}

std::optional<std::string> Owners::address_of_owner(const std::string& uuid) const {
  const auto owner = lease_.holders().find(claim_on(uuid).value);
  if (owner == lease_.holders().end()) return std::nullopt;
  // The process that listened here before is gone, and its lease is running out.
  if (owner->first != lease_.id() && owner->second.address == world_.address) return std::nullopt;
  return owner->second.address;
}

std::optional<store::Condition> Owners::fence_of(const std::string& uuid) const {
  const store::Entry claim = claim_on(uuid);
  if (!lease_.is_held() || claim.value != lease_.id()) return std::nullopt;
  return store::Condition{.key = claim.key, .revision = claim.revision};
}

/// A claim that stays behind is never looked at.
Task<void> Owners::forget(std::string uuid) {
  co_await async::attempt(world_.store.commit({.writes = {{owners_prefix + uuid, std::nullopt}}}));
}

}  // namespace drover::controller
