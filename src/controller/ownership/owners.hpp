#pragma once

// Which controller owns which model of a shared store:
//
//   owners/UUID    the id of the owner's lease
//
// A model is free once that lease's key is gone.

#include "controller/ownership/lease.hpp"

namespace drover::controller {

constexpr const char* owners_prefix = "owners/";

/// Gives each model that no holder owns to the holder that then has the fewest, so that all who see
/// the same reach the same answer. `owners` has every model, and the result only those given out.
std::map<std::string, std::string> share_out(const std::map<std::string, std::string>& owners,
                                             const std::vector<std::string>& holders);

class Owners {
 public:
  /// `changed` is notified whenever an answer below may have changed, but for a lease's end.
  Owners(const Surroundings& surroundings, async::Signal& changed);

  /// Keeps the lease, and claims this controller's share of the free models.
  Task<void> run();

  /// Takes the store's list of models.
  void set_models(const store::Listing& catalogue) { models_ = catalogue.entries; }

  const Lease& lease() const { return lease_; }

  /// The owner's address. None while the model waits for one.
  std::optional<std::string> address_of_owner(const std::string& uuid) const;

  /// If this controller may serve the model now: what holds in the store until another takes it.
  std::optional<store::Condition> fence_of(const std::string& uuid) const;

  /// For a model that has been deleted.
  Task<void> forget(std::string uuid);

 private:
  void take_listing(const store::Listing& listing);
  Task<void> claim_whatever_is_due();
  std::vector<store::Transaction> due_claims(const std::vector<std::string>& holders) const;
  store::Entry claim_on(const std::string& uuid) const;

  const Surroundings& world_;
  async::Signal& changed_;
  Lease lease_;
  std::vector<store::Entry> models_;
  std::optional<std::map<std::string, store::Entry>> claims_;  ///< By key, once they are listed.
};

}  // namespace drover::controller
