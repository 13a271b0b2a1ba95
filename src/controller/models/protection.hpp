#pragma once

#include "store/store.hpp"

namespace drover::controller {

/// Throws `refused` if any model in the store has a protected application. It needs no owner of
/// them.
Task<void> check_nothing_protected(store::Store& store);

}  // namespace drover::controller
