#pragma once

#include <memory>

#include "base/files.hpp"
#include "store/store.hpp"

namespace drover::store {

/// The layout of the file and of the records in it.
constexpr int format_version = 1;

/// Opens the file, or makes it. Refuses, untouched, one that is not a store or has a newer format.
std::unique_ptr<Store> open_sqlite(const fs::path& file);

/// The same store in memory and on the loop's own thread, so that a simulation repeats exactly.
std::unique_ptr<Store> open_in_memory();

}  // namespace drover::store
