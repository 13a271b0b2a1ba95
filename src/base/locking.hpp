#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"

namespace drover {

/// Blocks until the file or folder is this descriptor's alone, as `flock` has it. The lock lasts
/// as long as the result. An error names `path`.
[[nodiscard]] inline Descriptor lock_exclusively(Descriptor file, const fs::path& path) {
  if (TEMP_FAILURE_RETRY(flock(file.get(), LOCK_EX)) != 0) {
    throw errno_error("lock " + path.string());
  }
  return file;
}

/// The same for a file or folder that is not open yet. It must exist.
[[nodiscard]] inline Descriptor lock_exclusively(const fs::path& path) {
  return lock_exclusively(open_file(path, O_RDONLY), path);
}

}  // namespace drover
