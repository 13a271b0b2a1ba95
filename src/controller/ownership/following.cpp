#include "controller/ownership/following.hpp"

namespace drover::controller {

Task<void> follow_prefix(const Surroundings& world, std::string prefix,
                         std::function<void(const store::Listing&)> take) {
  const auto follow = [&]() -> Task<void> {
    for (;;) {
      const store::Listing listing = co_await world.store.list(prefix, store::Detail::with_values);
      take(listing);
      co_await world.store.changes(prefix, listing.revision);
    }
  };
  for (;;) {
    auto ending = co_await async::attempt(follow());
    if (!world.shares_store) ending.value();
    co_await world.clock.sleep(250ms);  // The lease tells of the trouble.
  }
}

}  // namespace drover::controller
