#include "api/porch.hpp"

namespace drover::api {

Porch::Place Porch::enter(std::function<void()> make_way) {
  const std::uint64_t number = arrivals_++;
  waiting_.emplace(number, std::move(make_way));
  if (waiting_.size() > places_) waiting_.extract(waiting_.begin()).mapped()();
  return {nullptr, [this, number](void*) { waiting_.erase(number); }};
}

}  // namespace drover::api
