#include "modules/serve/transfers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "modules/serve/frames.hpp"

namespace drover::modules {

std::string Transfers::append(std::int64_t file, std::string_view bytes) {
  if (!folder_) {
    if (!fs::exists(parent_)) make_private_folder(parent_);
    folder_.emplace(parent_);
  }
  const fs::path path = folder_->path() / std::to_string(file);
  write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND).get(), bytes);
  return path;
}

std::string Transfers::read(const std::string& path, std::int64_t offset) {
  // A pipe must not hold up the helper's other work.
  const Descriptor file = open_file(path, O_RDONLY | O_NONBLOCK);
  std::string bytes(file_chunk_size, '\0');
  const ssize_t count = pread(file.get(), bytes.data(), bytes.size(), offset);
  if (count < 0) throw errno_error("read " + path);
  bytes.resize(count);
  return bytes;
}

}  // namespace drover::modules
