#pragma once

#include <cstddef>
#include <string>

namespace drover {

/// The seam for randomness: secure in the programs, seeded in the simulator.
class Random {
 public:
  virtual ~Random() = default;
  virtual std::string bytes(std::size_t count) = 0;

  /// 128 bits in hex, for secrets and for ids that must not repeat.
  std::string token();
  std::string uuid();
};

class SecureRandom final : public Random {
 public:
  std::string bytes(std::size_t count) override;
};

}  // namespace drover
