#pragma once

// What a provider notes of a model, where controllers on several hosts need it:
//
//   machines/UUID/         an empty value for this folder, and for each in it
//   machines/UUID/PATH     a file

#include <map>

#include "async/semaphore.hpp"
#include "provider/site.hpp"
#include "store/store.hpp"

namespace drover::provider {

/// A model's folder of the home. If the site has a shared store, that holds the true copy, and
/// otherwise these calls do nothing.
class SharedFolder {
 public:
  SharedFolder(const Site& site, const std::string& model_uuid);

  const fs::path& path() const { return path_; }

  /// Makes the folder what the store has. One that the store lacks is published.
  Task<void> catch_up();

  /// Gives the store what has changed in the folder. Call it before the step that a file stands
  /// for. If another controller wrote such a file first, that one's stands, and this throws.
  Task<void> publish();

 private:
  using Contents = std::map<std::string, std::string>;  ///< By key.

  Contents on_disk() const;
  fs::path path_of(const std::string& key) const;
  std::vector<store::Write> unpublished() const;
  void take_news(const store::Listing& listing);

  store::Store* store_;
  fs::path path_;
  std::string prefix_;
  std::map<std::string, store::Entry> stored_;  ///< By key, as it was last seen.
  async::Semaphore one_at_a_time_{1};
};

/// Every model's, by their paths in a home. A folder's ends in a slash, and comes before its files.
Task<std::vector<store::Entry>> shared_folders(store::Store& shared);

}  // namespace drover::provider
