#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace drover {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// Always close-on-exec. Throws `not_found` or `failed`, naming the path.
Descriptor open_file(const fs::path& path, int flags, mode_t mode = 0600);

/// What is there now, up to 64 KB. Empty at the end of the file.
std::string read_some(int fd);
std::string read_to_end(int fd);
void write_all(int fd, std::string_view bytes);

std::string read_file(const fs::path& path);

/// In place, and not durable: for scratch files and for those under /proc and /sys.
void write_file(const fs::path& path, std::string_view bytes, mode_t mode = 0644);

/// Atomic and durable: a crash leaves the old file or the new. It has `mode` from its creation.
void replace_file(const fs::path& path, std::string_view bytes, mode_t mode = 0600);

/// Makes a file's content, or a folder's list of names, durable.
void sync_path(const fs::path& path);

/// Makes the folder and any missing parents. Only its owner may enter it.
void make_private_folder(const fs::path& path);

/// Removes a tree, read-only folders included. A missing one is no error.
void remove_tree(const fs::path& path);

/// A private folder that goes, with its content, when this does.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace drover
