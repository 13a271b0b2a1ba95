#pragma once

#include <optional>
#include <random>

#include "data/value.hpp"

namespace drover::jinja::ansible {

/// Draws what Python's `random.Random(seed)` draws, so a cron minute or a salt that was seeded
/// with a host's name stays as Ansible chose it.
class PythonRandom {
 public:
  /// A number or a string. With none, every draw comes from the system's secure source.
  explicit PythonRandom(const data::Value& seed);

  /// From 0 to `limit` - 1. The limit must be above 0.
  std::uint64_t below(std::uint64_t limit);

  /// From 1 to 64 of them.
  std::uint64_t bits(int count);

 private:
  std::optional<std::mt19937> twister_;
};

}  // namespace drover::jinja::ansible
