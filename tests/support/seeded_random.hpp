#pragma once

#include <random>

#include "base/random.hpp"
#include "base/time.hpp"

namespace drover::test {

/// The same seed gives the same run, with any standard library.
class SeededRandom final : public Random {
 public:
  explicit SeededRandom(std::uint64_t seed) : engine_(seed) {}

  std::string bytes(std::size_t count) override {
    std::string made(count, '\0');
    for (char& byte : made) byte = static_cast<char>(engine_());
    return made;
  }

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  Duration up_to(Duration longest) { return Duration(below(longest.count() + 1)); }

  template <typename Items>
  auto pick(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace drover::test
