#include "base/random.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace drover {

std::string Random::token() {
  return to_hex(bytes(16));
}

std::string Random::uuid() {
  const std::string hex = token();
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(13, 3),
                     hex.substr(17, 3), hex.substr(20));
}

std::string SecureRandom::bytes(std::size_t count) {
  std::string result(count, '\0');
  constexpr std::size_t most_at_once = 256;
  for (std::size_t done = 0; done < count; done += most_at_once) {
    if (getentropy(&result[done], std::min(most_at_once, count - done)) != 0) {
      throw errno_error("get random bytes");
    }
  }
  return result;
}

}  // namespace drover
