#pragma once

#include "controller/ownership/owners.hpp"

namespace drover::controller {

/// One spell of owning a model, and the store as that model's owner uses it: every commit also
/// compares the owner's claim, so none is made once another controller has the model.
///
/// A commit that is refused, or whose outcome is unknown, ends the spell. What is in memory may
/// then be wrong, and the model has to be loaded again.
class Tenure final : public store::Store {
 public:
  Tenure(const Surroundings& surroundings, const Owners& owners, std::string uuid,
         store::Condition fence);

  /// Throws `disconnected` once it is over, which is before any other owner's begins.
  void check();

  /// Ends by throwing that.
  Task<void> until_over();

  std::vector<std::string> peers() const { return owners_.lease().peers(); }

  Task<std::optional<store::Entry>> get(std::string key) override;
  Task<store::Listing> list(std::string prefix, store::Detail detail) override;
  Task<std::optional<store::Revision>> commit(store::Transaction transaction) override;
  Task<store::Feed> changes(std::string prefix, store::Revision after) override;

 private:
  void end(const Error& reason);

  const Surroundings& world_;
  const Owners& owners_;
  std::string uuid_;
  store::Condition fence_;
  std::optional<Error> ending_;
  async::Signal ended_;
};

}  // namespace drover::controller
