#include "jinja/limits.hpp"

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"

namespace drover::jinja {

void check_stack() {
  constexpr std::uintptr_t share = 3 << 20;
  static thread_local std::uintptr_t shallowest = 0;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  shallowest = std::max(shallowest, here);
  if (shallowest - here <= share) return;
  throw Error(ErrorKind::limit, "recursive loop detected in template: it nests too deeply")
      .with_hint("look for a macro, an include or a variable that leads back to itself");
}

void check_text_size(double bytes) {
  if (bytes > (256 << 20)) throw Error(ErrorKind::limit, "a template made over 256 MB of text");
}

void check_list_size(double items) {
  if (items > 4e6) throw Error(ErrorKind::limit, "a template made a list of over 4 million items");
}

}  // namespace drover::jinja
