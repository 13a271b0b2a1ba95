#pragma once

#include "role/running/offer.hpp"

namespace drover::role {

/// Makes the model hold a unit's offer. A secret value goes into a secret of the unit's own, which
/// the relation is granted; the relation holds only the reference.
class Publisher {
 public:
  Publisher(const Situation& situation, const Offer& offer)
      : situation_(situation), offer_(offer) {}

  /// Only for endpoints under `requires` and `peers` that hold nothing yet. The other side may
  /// need that before it can answer, and so before the role can run.
  void publish_requests();

  void publish();
  void open_ports() const;

  /// What `publish` would change, as "endpoint.key".
  std::set<std::string> differences();

 private:
  /// The unit's settings in one relation, or its application's.
  struct Shelf {
    const wire::uniter::Acquaintance& relation;
    bool is_applications = false;
    const OfferedBag& offered;

    std::map<std::string, std::string> flags() const;
    std::string label_of(const std::string& key) const;
  };

  std::vector<Shelf> shelves() const;
  wire::Bag present_on(const Shelf& shelf) const;
  void fill(const Shelf& shelf);
  std::string keep_as_secret(const Shelf& shelf, const std::string& key);
  void remove_unused_secrets() const;

  const Situation& situation_;
  const Offer& offer_;
  std::set<std::string> used_secrets_;
};

}  // namespace drover::role
