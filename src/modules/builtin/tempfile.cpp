#include <fcntl.h>

#include <random>

#include "base/files.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

/// `mkdtemp` takes no suffix, and has capitals, which playbooks do not expect in these names.
std::string random_part_of_name() {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz0123456789_";
  std::random_device random;
  std::string part(8, ' ');
  for (char& letter : part) letter = letters[random() % letters.size()];
  return part;
}

bool make_exclusively(const std::string& path, bool as_folder) {
  if (as_folder) return mkdir(path.c_str(), S_IRWXU) == 0;
  return static_cast<bool>(
      Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)));
}

void run_tempfile(Context& context) {
  const Arguments& args = context.args;
  for (const char* part : {"prefix", "suffix"}) {
    if (args.text(part).find('/') != std::string::npos) {
      throw Error(ErrorKind::invalid, "{} is part of a name, and cannot have a '/'", part);
    }
  }
  const std::string folder = fs::absolute(args.text_if_given("path").value_or(scratch_folder()));
  for (;;) {
    const std::string path =
        join_path(folder, args.text("prefix") + random_part_of_name() + args.text("suffix"));
    if (make_exclusively(path, args.text("state") == "directory")) {
      context.changed = true;
      context.result.set("path", path);
      return;
    }
    if (errno != EEXIST) throw errno_error("make " + path);
  }
}

}  // namespace

Module tempfile_module() {
  return {
      .spec = {.options = {{.name = "state", .fallback = "file", .choices = {"file", "directory"}},
                           {.name = "path", .type = OptionType::path},
                           {.name = "prefix", .fallback = "ansible."},
                           {.name = "suffix"}}},
      .run = run_tempfile,
      .supports_check_mode = false};
}

}  // namespace drover::modules
