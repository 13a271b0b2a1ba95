#pragma once

#include <memory>

#include "base/files.hpp"
#include "store/store.hpp"

namespace drover::store {

/// Opens the file, or makes it. Refuses, untouched, one that is not a store or has a newer format.
///
/// The store must go before the loop does. Calls take effect in the order that they were made, even
/// if their caller is cancelled, and those made while the disk is busy share one sync.
std::unique_ptr<Store> open_sqlite(const fs::path& file);

/// The same store in memory and on the loop's own thread, so that a simulation repeats exactly.
std::unique_ptr<Store> open_in_memory();

}  // namespace drover::store
