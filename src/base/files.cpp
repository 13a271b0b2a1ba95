#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"

namespace drover {

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  const Descriptor old(std::exchange(fd_, other.release()));
  return *this;
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

Descriptor open_file(const fs::path& path, int flags, mode_t mode) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (!file) throw errno_error("open " + path.string());
  return file;
}

std::string read_some(int fd) {
  std::array<char, std::size_t{64} * 1024> bytes;
  const ssize_t count = TEMP_FAILURE_RETRY(read(fd, bytes.data(), bytes.size()));
  if (count < 0) throw errno_error("read");
  return {bytes.data(), static_cast<std::size_t>(count)};
}

std::string read_to_end(int fd) {
  std::string bytes;
  for (std::string more = read_some(fd); !more.empty(); more = read_some(fd)) bytes += more;
  return bytes;
}

void write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.data(), bytes.size()));
    if (count < 0) throw errno_error("write");
    bytes.remove_prefix(count);
  }
}

namespace {

Error naming(const fs::path& path, const Error& error) {
  return {error.kind(), "{}: {}", path.string(), error.message()};
}

/// Nobody else may write to the parents that it makes, or they could put another in its place.
void make_folder(const fs::path& path, mode_t mode) {
  if (!fs::exists(path.parent_path())) make_folder(path.parent_path(), 0755);
  if (mkdir(path.c_str(), mode) != 0 && !(errno == EEXIST && fs::is_directory(path))) {
    throw errno_error("make the folder " + path.string());
  }
}

void write_named(const Descriptor& file, const fs::path& path, std::string_view bytes) {
  try {
    write_all(file.get(), bytes);
  } catch (const Error& error) {
    throw naming(path, error);
  }
}

}  // namespace

std::string read_file(const fs::path& path) {
  const Descriptor file = open_file(path, O_RDONLY);
  try {
    return read_to_end(file.get());
  } catch (const Error& error) {
    throw naming(path, error);
  }
}

void write_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  write_named(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode), path, bytes);
}

void replace_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  std::string draft = path.string() + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) throw errno_error("write " + path.string());
  try {
    write_named(file, path, bytes);
    if (fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
        rename(draft.c_str(), path.c_str()) != 0) {
      throw errno_error("write " + path.string());
    }
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  sync_path(fs::absolute(path).parent_path());
}

void sync_path(const fs::path& path) {
  if (fsync(open_file(path, O_RDONLY).get()) != 0) throw errno_error("sync " + path.string());
}

void make_private_folder(const fs::path& path) {
  // The first `parent_path` only takes off the slash, which `path` may have had already.
  make_folder((fs::absolute(path) / "").parent_path(), 0700);
}

void remove_tree(const fs::path& path) {
  if (fs::is_directory(fs::symlink_status(path))) {
    // If this fails, the removal says why.
    std::error_code ignored;
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) remove_tree(entry.path());
  }
  fs::remove(path);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = parent / "drover-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw errno_error("make a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  try {
    remove_tree(path_);
  } catch (const fs::filesystem_error& error) {
    log_warning("{}", error.what());
  }
}

}  // namespace drover
