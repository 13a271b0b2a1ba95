#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>

namespace drover::api {

/// Bounds the connections that have yet to show who they are. When it is full, the oldest makes
/// way: so those who only hold connections open keep nobody out.
class Porch {
 public:
  /// Its holder is on the porch until this goes, which must be before the porch does.
  using Place = std::shared_ptr<void>;

  explicit Porch(std::size_t places) : places_(places) {}

  /// `make_way` is called if the place is needed for a later one.
  Place enter(std::function<void()> make_way);

 private:
  std::size_t places_;
  std::uint64_t arrivals_ = 0;
  std::map<std::uint64_t, std::function<void()>> waiting_;
};

}  // namespace drover::api
