#include "modules/transfer/destination.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

std::string UnpackDestination::place_of(const std::string& path) {
  if (path.empty()) return root_;
  const std::size_t slash = path.rfind('/');
  const std::string folder = slash == path.npos ? "" : path.substr(0, slash);
  if (folder != last_folder_) {
    last_real_folder_ = folder_at(folder);
    last_folder_ = folder;
  }
  return join_path(last_real_folder_, base_name(path));
}

std::string UnpackDestination::folder_at(const std::string& path) const {
  if (path.empty()) return root_;
  std::string real = fs::weakly_canonical(join_path(root_, path));
  if (join_path(real, "").starts_with(join_path(root_, ""))) return real;
  throw Error(ErrorKind::refused, "{} leads by a link to {}, outside dest", join_path(root_, path),
              real)
      .with_hint("if that is meant, choose a dest that holds both");
}

Descriptor UnpackDestination::open_folder(const std::string& real) const {
  constexpr int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  Descriptor folder = open_file(root_, flags);
  for (const std::string& name : split(real.substr(root_.size()), '/')) {
    if (name.empty()) continue;
    int inner = openat(folder.get(), name.c_str(), flags);
    if (inner < 0 && errno == ENOENT &&
        (mkdirat(folder.get(), name.c_str(), ACCESSPERMS) == 0 || errno == EEXIST)) {
      inner = openat(folder.get(), name.c_str(), flags);
    }
    if (inner < 0) throw errno_error("make the folder " + real);
    folder = Descriptor(inner);
  }
  return folder;
}

}  // namespace drover::modules
