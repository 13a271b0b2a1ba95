#pragma once

#include <memory>

#include "store/location.hpp"
#include "store/store.hpp"

namespace drover::store {

/// Opens the store, or makes it. Refuses, untouched, what is not a store or has a newer format.
Task<std::unique_ptr<Store>> open_store(Location location);

}  // namespace drover::store
