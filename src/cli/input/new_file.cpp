#include "cli/input/new_file.hpp"

#include "base/error.hpp"

namespace drover::cli {

void check_new_file(const fs::path& file, std::string_view what) {
  if (!file.has_filename() || file == "-") {
    throw Error(ErrorKind::invalid, "'{}' is not a file's name", file.string());
  }
  if (fs::exists(fs::symlink_status(file))) {
    throw Error(ErrorKind::already_exists, "{} exists already", file.string())
        .with_hint("{} overwrites nothing, so name a new file", what);
  }
  if (const fs::path folder = fs::absolute(file).parent_path(); !fs::is_directory(folder)) {
    throw Error(ErrorKind::not_found, "there is no folder {}", folder.string())
        .with_hint("make it first");
  }
}

}  // namespace drover::cli
