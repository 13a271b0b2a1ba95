#include "modules/serve/transfers.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "modules/serve/frames.hpp"

namespace drover::modules {

Transfers::~Transfers() {
  for (const auto& [number, upload] : uploads_) unlink(upload.path.c_str());
}

std::string Transfers::private_folder() {
  if (!folder_) {
    if (!fs::exists(parent_)) make_private_folder(parent_);
    folder_.emplace(parent_);
  }
  return folder_->path();
}

std::string Transfers::append(std::int64_t file, std::string_view bytes, const std::string& folder,
                              bool is_last) {
  const auto [found, is_new] = uploads_.try_emplace(file);
  Upload& upload = found->second;
  if (is_new) {
    const std::string place = folder.empty() ? private_folder() : folder;
    std::string path = place + "/.drover-XXXXXX";
    upload.file = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (!upload.file) throw errno_error("write in " + place);
    upload.path = path;
  }
  try {
    write_all(upload.file.get(), bytes);
    // A network file system reports a full disk only now.
    if (is_last && close(upload.file.release()) != 0) throw errno_error("write");
  } catch (const Error& error) {
    // The rest of the play needs the room. Pieces that are on their way fail too.
    upload.file = {};
    unlink(upload.path.c_str());
    throw Error(error.kind(), "{}: {}", upload.path, error.message());
  }
  return upload.path;
}

void Transfers::discard(const std::string& path) {
  fs::remove(path);
  std::erase_if(uploads_, [&](const auto& upload) { return upload.second.path == path; });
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
