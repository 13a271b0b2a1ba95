#include "jinja/limits.hpp"

#include <algorithm>
#include <cstdint>

#include "base/error.hpp"
#include "jinja/allowance.hpp"

namespace drover::jinja {

Allowance& allowance() {
  static thread_local Allowance present;
  return present;
}

void check_stack() {
  if (allowance().steps == 0) throw Error(ErrorKind::limit, "a template took too many steps");
  --allowance().steps;

  constexpr std::uintptr_t share = 3 << 20;
  static thread_local std::uintptr_t shallowest = 0;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  shallowest = std::max(shallowest, here);
  if (shallowest - here <= share) return;
  throw Error(ErrorKind::limit, "recursive loop detected in template: it nests too deeply")
      .with_hint("look for a macro, an include or a variable that leads back to itself");
}

void check_text_size(double bytes) {
  if (bytes <= allowance().text_bytes) return;
  throw Error(ErrorKind::limit, "a template made over {} MB of text",
              allowance().text_bytes / (1 << 20));
}

void check_list_size(double items) {
  if (items <= allowance().list_items) return;
  throw Error(ErrorKind::limit, "a template made a list of over {} million items",
              allowance().list_items / 1e6);
}

}  // namespace drover::jinja
