#pragma once

#include <functional>

#include "provider/pool/pool_hosts.hpp"

namespace drover::provider {

/// The pool on the disk, which the command line and a controller may change at the same time.
class PoolFile {
 public:
  explicit PoolFile(const fs::path& home) : folder_(home / "pool") {}

  const fs::path& folder() const { return folder_; }
  fs::path path() const { return folder_ / "hosts.json"; }

  /// What the file has for these hosts.
  static std::string text_of(const PoolHosts& hosts);

  PoolHosts read() const;

  /// It differs after each change, and costs far less than `read`.
  std::string version() const;

  /// Atomic and durable. If `edit` throws, nothing changes.
  void change(const std::function<void(PoolHosts&)>& edit) const;

 private:
  fs::path folder_;
};

}  // namespace drover::provider
