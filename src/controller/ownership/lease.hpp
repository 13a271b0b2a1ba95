#pragma once

// Which controllers are alive. Each rewrites a key of its own, which holds its address:
//
//   controllers/ID
//
// A controller counts on its lease for `lease_time` from the start of its last write. Another
// deletes the key once it has seen no write for `time_to_evict`, which is longer. Each measures on
// its own clock, so clocks need not agree. An id whose key is gone is never used again.

#include "controller/surroundings.hpp"

namespace drover::controller {

constexpr std::string_view leases_prefix = "controllers/";

class Lease {
 public:
  /// Longer than etcd takes to elect a leader, and short enough for a takeover within 10 s.
  static constexpr Duration lease_time = 4s;
  static constexpr Duration time_to_evict = lease_time + 1s;

  struct Holder {
    std::string address;
    store::Revision revision = 0;
    Duration since = 0ms;  ///< When this revision was first seen.
  };

  /// `changed` is notified after each try to renew.
  Lease(const Surroundings& surroundings, async::Signal& changed);

  /// Keeps this controller's lease, and ends those of silent ones.
  Task<void> run();

  const std::string& id() const { return id_; }
  Duration time_left() const;
  bool is_held() const { return time_left() > 0ms; }

  /// Throws `disconnected`, or `limit` if the store is full, unless the lease is held.
  void check_held() const;

  /// By id, this controller among them.
  const std::map<std::string, Holder>& holders() const { return holders_; }

  /// The addresses of the others.
  std::vector<std::string> peers() const;

 private:
  Task<void> renew();
  void observe(const store::Listing& listing);
  Task<void> evict_the_silent();
  void report(std::optional<Error> trouble);

  const Surroundings& world_;
  async::Signal& changed_;
  std::string id_;
  std::optional<Duration> end_;  ///< None until this id has been written.
  std::map<std::string, Holder> holders_;
  std::optional<Error> trouble_;
};

/// Deletes the leases of a controller that has stopped serving, so that nobody waits for their end.
Task<void> give_up_leases(store::Store& store, std::string address);

/// The ids of all leases, fresh from the store.
Task<std::vector<std::string>> stored_holders(store::Store& store);

/// The addresses of the other controllers that have a lease, fresh from the store.
Task<std::vector<std::string>> stored_peers(const Surroundings& world);

/// Throws `refused`, naming them, if there are any. They would lose their machines.
void check_no_peers(const std::vector<std::string>& peers);

/// The addresses of the others that are seen to renew their leases. A silent one takes
/// `lease_time`.
Task<std::vector<std::string>> living_peers(store::Store& store, async::Clock& clock,
                                            std::string own_address);

}  // namespace drover::controller
