#pragma once

#include <map>
#include <optional>

#include "base/files.hpp"
#include "data/value.hpp"

namespace drover::modules {

/// The helper's side of files that are too large for one frame.
class Transfers {
 public:
  /// Uploads go into a private folder inside this one, and are removed with this object.
  explicit Transfers(fs::path parent) : parent_(std::move(parent)) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  /// Gives the file's path. A `folder` that is not empty takes the place of the private one.
  std::string append(std::int64_t file, std::string_view bytes, const std::string& folder,
                     bool is_last);

  void discard(const std::string& path);

  static std::string read(const std::string& path, std::int64_t offset);

 private:
  struct Upload {
    std::string path;
    Descriptor file;
  };

  std::string private_folder();

  fs::path parent_;
  std::map<std::int64_t, Upload> uploads_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace drover::modules
