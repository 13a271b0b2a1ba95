#include "modules/accounts/guarded_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/error.hpp"
#include "base/files.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// A name in an open folder. The name need not exist.
struct FolderEntry {
  Descriptor folder;
  std::string name;

  Descriptor open(int flags, mode_t mode = 0) const {
    return Descriptor(openat(folder.get(), name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, mode));
  }
};

FileStatus status_of_descriptor(const Descriptor& file) {
  FileStatus status{};
  if (fstat(file.get(), &status) != 0) throw errno_error("look at an open file");
  return status;
}

/// Resolves one path, a name at a time.
class GuardedWalk {
 public:
  GuardedWalk(std::string path, bool makes_folders)
      : path_(std::move(path)), makes_folders_(makes_folders) {}

  /// The path's last name, which may be a link.
  FolderEntry last_entry() { return walk(open_file(".", O_PATH), path_); }

  /// What the path leads to.
  FolderEntry target() { return follow(last_entry()); }

 private:
  FolderEntry walk(Descriptor start, const fs::path& path) {
    FolderEntry entry{.folder = std::move(start), .name = "."};
    for (const fs::path& part : path) {
      if (!part.empty()) entry = {.folder = enter(follow(std::move(entry))), .name = part};
    }
    return entry;
  }

  Descriptor enter(const FolderEntry& entry) const {
    Descriptor folder = entry.open(O_PATH | O_DIRECTORY);
    if (!folder && errno == ENOENT && makes_folders_ &&
        mkdirat(entry.folder.get(), entry.name.c_str(), ACCESSPERMS) == 0) {
      folder = entry.open(O_PATH | O_DIRECTORY);
    }
    if (folder) return folder;
    if (errno == ENOENT) throw Error(ErrorKind::not_found, "the folder of {} is missing", path_);
    throw errno_error("reach " + path_);
  }

  FolderEntry follow(FolderEntry entry) {
    const Descriptor link = entry.open(O_PATH);
    if (!link || !S_ISLNK(status_of_descriptor(link).st_mode)) return entry;
    if (--links_left_ < 0) throw Error(ErrorKind::failed, "{} has a loop of links", path_);
    std::array<char, PATH_MAX + 1> text{};
    if (readlinkat(link.get(), "", text.data(), PATH_MAX) < 0) throw errno_error("reach " + path_);

    // No folder is made where a link says, before the link is known to be sound.
    const bool made_folders = std::exchange(makes_folders_, false);
    FolderEntry next = follow(walk(std::move(entry.folder), text.data()));
    makes_folders_ = made_folders;

    const uid_t maker = status_of_descriptor(link).st_uid;
    const Descriptor found = next.open(O_PATH);
    const uid_t owner = status_of_descriptor(found ? found : next.folder).st_uid;
    if (geteuid() != 0 || maker == 0 || maker == owner) return next;
    throw Error(ErrorKind::refused,
                "on the way to {}, the link '{}' of user {} leads to {}, which is not that user's",
                path_, entry.name, maker, text.data())
        .with_hint("remove the link, or give it to root if it is meant");
  }

  std::string path_;
  bool makes_folders_;
  int links_left_ = 40;  ///< As in Linux.
};

void hand_to_account(const Descriptor& file, const Account& owner, mode_t mode,
                     const std::string& path) {
  // Only root can give a file away; others keep what they write.
  if (fchown(file.get(), owner.id, owner.group) != 0 && geteuid() == 0) {
    throw errno_error(fmt::format("give {} to user {}", path, owner.id));
  }
  if (fchmod(file.get(), mode) != 0) throw errno_error("set the mode of " + path);
}

}  // namespace

std::optional<std::string> read_guarded(const std::string& path) {
  FolderEntry entry;
  try {
    entry = GuardedWalk(path, false).target();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_found) return std::nullopt;
    throw;
  }
  const Descriptor file = entry.open(O_RDONLY | O_NONBLOCK);
  if (!file && errno == ENOENT) return std::nullopt;
  if (!file) throw errno_error("read " + path);
  if (!S_ISREG(status_of_descriptor(file).st_mode)) {
    throw Error(ErrorKind::refused, "{} is no regular file", path);
  }
  return read_to_end(file.get());
}

void give_private_folder(const std::string& path, const Account& owner) {
  const FolderEntry entry = GuardedWalk(path, true).target();
  if (mkdirat(entry.folder.get(), entry.name.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    throw errno_error("make " + path);
  }
  const Descriptor folder = entry.open(O_RDONLY | O_DIRECTORY);
  if (!folder) throw errno_error("open " + path);
  hand_to_account(folder, owner, S_IRWXU, path);
}

void write_guarded(const std::string& path, std::string_view bytes, const GuardedWriting& how) {
  GuardedWalk walk(path, true);
  const FolderEntry entry = how.follows_link ? walk.target() : walk.last_entry();
  const int folder = entry.folder.get();
  const std::string draft = fmt::format(".drover-{}-{}", getpid(), entry.name);

  const HeldSignals held;  // So that no draft is left behind.
  const Descriptor file(
      openat(folder, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw errno_error("write beside " + path);
  try {
    write_all(file.get(), bytes);
    hand_to_account(file, how.owner, how.mode, path);
    // An empty authorized_keys after a crash would lock its user out.
    if (fsync(file.get()) != 0 ||
        renameat(folder, draft.c_str(), folder, entry.name.c_str()) != 0) {
      throw errno_error("replace " + path);
    }
  } catch (const Error&) {
    unlinkat(folder, draft.c_str(), 0);
    throw;
  }
}

}  // namespace drover::modules
