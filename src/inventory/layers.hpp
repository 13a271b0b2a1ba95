#pragma once

#include "data/value.hpp"

namespace drover::inventory {

/// What the inventory says of one host's variables, in rising precedence. These are shared dicts.
using Layers = std::vector<data::Value>;

/// One of a host's layers, and what it belongs to.
struct NamedLayer {
  enum class Kind { group, group_file, host, host_file, identity };
  Kind kind = Kind::identity;
  std::string owner;  ///< The group or the host.
  data::Value variables;
  data::List replaced;  ///< Earlier definitions in the inventory's sources, each a dict.
};

}  // namespace drover::inventory
