#pragma once

#include "base/files.hpp"
#include "modules/files/checksum.hpp"

namespace drover::modules {

/// Where a download waits: $TMPDIR, or else /var/tmp, since /tmp is often small and in memory.
std::string folder_for_downloads();

/// Bytes in a file that has no name, so that nothing is left, however the call ends.
class Spool {
 public:
  explicit Spool(const std::string& folder = folder_for_downloads());

  void append(std::string_view bytes) const { write_all(file_.get(), bytes); }
  Descriptor release() { return std::move(file_); }

  /// This must outlive it.
  Content content() const;

 private:
  Descriptor file_;
};

}  // namespace drover::modules
