#pragma once

#include "jinja/templar.hpp"

namespace drover::jinja {

/// While there is such a variable, no lookup may run a program or write a file.
inline constexpr std::string_view only_looks_variable = "_drover_only_looks";

inline void refuse_while_looking(const Templar& templar, std::string_view lookup) {
  if (!templar.variables().find(only_looks_variable)) return;
  throw Error(ErrorKind::refused, "the lookup '{}' could change the machine", lookup);
}

}  // namespace drover::jinja
