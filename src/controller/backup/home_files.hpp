#pragma once

// What a backup holds of a home, beside its store and its settings.

#include "controller/backup/archive.hpp"
#include "controller/home/home.hpp"

namespace drover::controller::backup {

/// Each folder comes before what is in it. What the provider keeps in a shared store is given as
/// the files that a home with SQLite would have.
Task<std::vector<Part>> parts_of_home(Home home, store::Store& store);

/// Whether `parts_of_home` could give this path. A restore writes nowhere else.
bool is_backed_up(const fs::path& path);

}  // namespace drover::controller::backup
