#pragma once

#include "base/random.hpp"
#include "store/store.hpp"

namespace drover::store {

/// The part of another store that is under a prefix, with each value sealed and bound to its key.
/// Keys are in the clear. A value grows by a third, which counts towards `most_bytes`.
class SealedStore final : public Store {
 public:
  SealedStore(Store& whole, std::string prefix, std::string sealing_key);

  Task<std::optional<Entry>> get(std::string key) override;
  Task<Listing> list(std::string prefix, Detail detail) override;
  Task<std::optional<Revision>> commit(Transaction transaction) override;
  Task<Feed> changes(std::string prefix, Revision after) override;

 private:
  Store& whole_;
  std::string prefix_;
  std::string sealing_key_;
  SecureRandom random_;
};

}  // namespace drover::store
