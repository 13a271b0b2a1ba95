#pragma once

// Where a pool is kept: in a file of the home, or in the store that controllers share.

#include "provider/pool/pool_file.hpp"
#include "provider/site.hpp"

namespace drover::provider {

constexpr const char* pool_ssh_config_option = "ssh-config";

/// Commands and controllers may use one pool at the same time.
class Pool {
 public:
  using Edit = std::function<void(PoolHosts&)>;

  explicit Pool(const fs::path& home) : folder_(PoolFile(home).folder()) {}
  virtual ~Pool() = default;

  /// Of this host's home.
  const fs::path& folder() const { return folder_; }

  virtual Task<PoolHosts> read() = 0;

  /// Durable, and atomic unless it changes more hosts than a transaction holds. `edit` runs again
  /// if another got in first. If it throws, nothing changes.
  virtual Task<void> change(Edit edit) = 0;

  /// For callers that cannot wait. After a `read`, it is up to date for as long as `follow` runs.
  virtual const PoolHosts& last_known() = 0;
  virtual Task<void> follow() = 0;

 private:
  fs::path folder_;
};

/// Touches nothing.
std::unique_ptr<Pool> pool_at(const Site& site);

/// Empty if the site does not have that option.
std::string pool_ssh_config(const Site& site);

// Each of these is repeatable, and does nothing at a site with no shared store.

/// Moves the home's file into the store. A host that is there already stays as it is.
Task<void> move_pool_into_store(Site site);

/// For a store that is about to be emptied, since a pool outlasts its controllers.
Task<void> copy_pool_into_home(Site site);

}  // namespace drover::provider
