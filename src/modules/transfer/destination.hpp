#pragma once

#include "base/files.hpp"

namespace drover::modules {

/// The folder that an archive may write in. Paths are those of `path_of_member`.
///
/// A link on the way is followed only if it ends inside. Who made it does not count, since that may
/// have been an earlier archive.
class UnpackDestination {
 public:
  explicit UnpackDestination(const std::string& folder) : root_(fs::canonical(folder)) {}

  /// With all links on the way followed, but not the last name. Throws `refused` if it is outside.
  std::string place_of(const std::string& path);

  /// As `place_of`, and the last name is followed too.
  std::string folder_at(const std::string& path) const;

  /// Opens a folder that one of those gave, for the `...at` calls, and makes what is missing. It
  /// follows no link, so none that was slipped in meanwhile leads anywhere.
  Descriptor open_folder(const std::string& real) const;

 private:
  std::string root_;

  // Members mostly come folder by folder.
  std::string last_folder_;
  std::string last_real_folder_ = root_;
};

}  // namespace drover::modules
