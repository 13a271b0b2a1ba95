#pragma once

#include <functional>

#include "controller/backup/archive.hpp"
#include "controller/home/home.hpp"
#include "store/store.hpp"

namespace drover::controller::backup {

struct Contents {
  About about;
  std::map<std::string, std::string> models;  ///< UUIDs by name.
};

/// Reads the whole file. Throws unless it is sound, and of formats that this drover reads.
Contents examine(const fs::path& file);

/// Loads the file's keys into a store that is empty, or that holds part of an earlier attempt.
/// Only the last write, which comes after `finish`, makes the store usable.
Task<void> load_store(store::Store& store, fs::path file, std::function<void()> finish);

struct Restored {
  std::string listen;                  ///< With its port chosen.
  std::vector<std::string> kept;       ///< Files that the home had already, and with other content.
  std::vector<std::string> unclaimed;  ///< Models with a folder in the home, but not in the backup.
};

/// Makes the home a stopped controller's, from a file that was examined. The home may have a pool
/// and machines, but no controller.
Task<Restored> restore(Home home, fs::path file, HomeSettings settings);

}  // namespace drover::controller::backup
