#include "provider/pool/pool_file.hpp"

#include <sys/stat.h>

#include "base/files.hpp"
#include "base/locking.hpp"

namespace drover::provider {
namespace {

struct SavedPool {
  int format = 1;
  PoolHosts hosts;
};
DROVER_FIELDS(SavedPool, format, hosts)

}  // namespace

std::string PoolFile::text_of(const PoolHosts& hosts) {
  return encode(SavedPool{.hosts = hosts});
}

PoolHosts PoolFile::read() const {
  const fs::path file = path();
  if (!fs::exists(file)) return {};
  const std::string text = read_file(file);
  SavedPool saved;
  try {
    saved = decode<SavedPool>(text);
  } catch (const Error& error) {
    throw Error(ErrorKind::failed, "{} is damaged: {}", file.string(), error.message());
  }
  if (saved.format != SavedPool().format) {
    throw Error(ErrorKind::not_supported, "{} has format {}, which needs a newer drover",
                file.string(), saved.format);
  }
  return std::move(saved.hosts);
}

std::string PoolFile::version() const {
  struct stat file{};
  stat(path().c_str(), &file);
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec,
                     file.st_mtim.tv_nsec);
}

void PoolFile::change(const std::function<void(PoolHosts&)>& edit) const {
  make_private_folder(folder_);
  const Descriptor lock = lock_exclusively(folder_);
  const PoolHosts before = read();
  PoolHosts after = before;
  edit(after);
  if (after != before) replace_file(path(), text_of(after));
}

}  // namespace drover::provider
