#pragma once

#include <string>
#include <string_view>

namespace drover::modules {

/// "ansible.builtin.apt" is "apt". A name in any other collection stays as it is.
inline std::string without_core_collection(const std::string& name) {
  for (const std::string_view prefix : {"ansible.builtin.", "ansible.legacy."}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

}  // namespace drover::modules
