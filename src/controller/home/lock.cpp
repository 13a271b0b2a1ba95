// Which process holds a home.

#include <fcntl.h>
#include <unistd.h>

#include <set>

#include "controller/home/home.hpp"
#include "controller/home/layout.hpp"

namespace drover::controller {
namespace {

/// A process loses its lock when it closes any descriptor of the file, so it must not open again
/// one that it holds.
std::set<fs::path>& homes_held_here() {
  static std::set<fs::path> homes;
  return homes;
}

struct flock lock_on_whole_file() {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

}  // namespace

std::optional<int> Home::controller_pid() const {
  if (homes_held_here().contains(root_)) return getpid();
  const Descriptor file(open(lock_file_in(root_).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file && errno == ENOENT) return std::nullopt;
  struct flock holder = lock_on_whole_file();
  if (!file || fcntl(file.get(), F_GETLK, &holder) != 0) {
    throw errno_error("read " + lock_file_in(root_).string());
  }
  if (holder.l_type == F_UNLCK) return std::nullopt;
  return holder.l_pid;
}

HomeLock::HomeLock(const Home& home) : root_(home.root()) {
  if (!homes_held_here().contains(root_)) {
    file_ = open_file(lock_file_in(root_), O_RDWR);
    const struct flock lock = lock_on_whole_file();
    if (fcntl(file_.get(), F_SETLK, &lock) == 0) {
      homes_held_here().insert(root_);
      return;
    }
    if (errno != EAGAIN && errno != EACCES) throw errno_error("lock " + root_.string());
  }
  throw Error(ErrorKind::already_exists, "a controller is running from {} already", root_.string())
      .with_hint("`drover show-controller` describes it");
}

HomeLock::~HomeLock() {
  homes_held_here().erase(root_);
}

}  // namespace drover::controller
