#pragma once

#include "wire/constraints.hpp"

namespace drover::provider {

inline bool meets_constraints(const wire::Constraints& hardware, const wire::Constraints& wanted) {
  return (wanted.arch.empty() || wanted.arch == hardware.arch) && wanted.cores <= hardware.cores &&
         wanted.memory_mb <= hardware.memory_mb && wanted.disk_mb <= hardware.disk_mb;
}

}  // namespace drover::provider
