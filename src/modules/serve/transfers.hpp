#pragma once

#include <optional>

#include "base/files.hpp"
#include "data/value.hpp"

namespace drover::modules {

/// The helper's side of files that are too large for one frame.
class Transfers {
 public:
  /// Uploads go into a private folder inside this one, and are removed with this object.
  explicit Transfers(fs::path parent) : parent_(std::move(parent)) {}

  /// Gives the file's path.
  std::string append(std::int64_t file, std::string_view bytes);

  static std::string read(const std::string& path, std::int64_t offset);

 private:
  fs::path parent_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace drover::modules
