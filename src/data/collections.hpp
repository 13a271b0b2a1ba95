#pragma once

#include <initializer_list>
#include <string_view>

namespace drover::data {

/// "ansible.builtin.apt" and "ansible.legacy.apt" are "apt". A name in any other collection stays
/// as it is. The result is a view of `name`.
inline std::string_view without_core_collection(std::string_view name) {
  for (const std::string_view prefix : {"ansible.builtin.", "ansible.legacy."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

}  // namespace drover::data
