#pragma once

#include "store/store.hpp"

namespace drover::store {

/// Throws what etcd would refuse: `limit` for too much, `invalid` for an empty or repeated key.
void check_limits(const Transaction& transaction);

}  // namespace drover::store
