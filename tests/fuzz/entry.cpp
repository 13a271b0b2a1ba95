// Compiled once for each fuzzer, with DROVER_FUZZ_TARGET as its function.

#include <cstdint>

#include "fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  drover::fuzz::DROVER_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
