#pragma once

#include "role/packing/cargo.hpp"
#include "role/packing/options.hpp"

namespace drover::role::packing {

/// What was learnt of a role that its definition does not say.
struct Traits {
  RoleOptions options;
  bool needs_python = false;
  bool sees_peers = false;
};

/// Adds the files that drover writes: those of any charm, the manifest, and the playbooks.
void add_charm_files(Cargo& cargo, const Study& study, const Traits& traits);

}  // namespace drover::role::packing
