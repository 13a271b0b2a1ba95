#include "controller/ownership/tenure.hpp"

namespace drover::controller {

Tenure::Tenure(const Surroundings& surroundings, const Owners& owners, std::string uuid,
               store::Condition fence)
    : world_(surroundings), owners_(owners), uuid_(std::move(uuid)), fence_(std::move(fence)) {}

void Tenure::check() {
  const std::optional<store::Condition> fence = owners_.fence_of(uuid_);
  if (!fence || fence->revision != fence_.revision) {
    end(Error(ErrorKind::disconnected, "the controller's lease on the model has ended"));
  }
  if (ending_) throw Error(*ending_);
}

/// For good: an agent that is told `disconnected` waits for its connection to be closed.
void Tenure::end(const Error& reason) {
  if (!ending_) ending_ = reason;
  ended_.notify();
}

Task<void> Tenure::until_over() {
  const auto until_lease_ends = [this]() -> Task<void> {
    for (;;) {
      check();
      co_await world_.clock.sleep(owners_.lease().time_left());
    }
  };
  const auto until_ended = [this]() -> Task<void> {
    while (!ending_) co_await ended_.wait();
    check();
  };
  co_await async::race(until_lease_ends(), until_ended());
}

Task<std::optional<store::Revision>> Tenure::commit(store::Transaction transaction) {
  check();
  transaction.conditions.push_back(fence_);
  auto outcome = co_await async::attempt(world_.store.commit(std::move(transaction)));
  if (outcome.ok() && !outcome.value()) {
    outcome = Error(ErrorKind::disconnected, "the model was changed by another owner");
  }
  if (outcome.failed_with(ErrorKind::disconnected)) end(outcome.error());
  co_return outcome.value();
}

Task<std::optional<store::Entry>> Tenure::get(std::string key) {
  auto entry = co_await async::attempt(world_.store.get(std::move(key)));
  if (entry.failed_with(ErrorKind::disconnected)) end(entry.error());
  co_return std::move(entry.value());
}

Task<store::Listing> Tenure::list(std::string prefix, store::Detail detail) {
  return world_.store.list(std::move(prefix), detail);
}

Task<store::Feed> Tenure::changes(std::string prefix, store::Revision after) {
  return world_.store.changes(std::move(prefix), after);
}

}  // namespace drover::controller
