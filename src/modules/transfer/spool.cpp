#include "modules/transfer/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "modules/system/interruption.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {

std::string folder_for_downloads() {
  const bool prefers_disk = std::getenv("TMPDIR") == nullptr && access("/var/tmp", W_OK) == 0;
  return prefers_disk ? "/var/tmp" : scratch_folder();
}

Spool::Spool(const std::string& folder) {
  std::string path = join_path(folder, ".drover-XXXXXX");
  const HeldSignals held;
  file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC | O_APPEND));
  if (!file_) throw errno_error("write in " + folder);
  unlink(path.c_str());
}

Content Spool::content() const {
  return [file = file_.get()](const auto& take) {
    lseek(file, 0, SEEK_SET);
    for (std::string piece = read_some(file); !piece.empty(); piece = read_some(file)) take(piece);
  };
}

}  // namespace drover::modules
