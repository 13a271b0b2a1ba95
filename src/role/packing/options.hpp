#pragma once

#include "role/packing/study.hpp"

namespace drover::role::packing {

struct RoleOptions {
  charm::Options options;        ///< Their defaults are only shown: a run reads the role's own.
  std::set<std::string> needed;  ///< Required by argument specs, and without a value.
};

RoleOptions options_of(Study& study);

}  // namespace drover::role::packing
