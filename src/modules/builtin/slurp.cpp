#include <unistd.h>

#include <cstring>

#include "base/digest.hpp"
#include "base/files.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

void run_slurp(Context& context) {
  const std::string& source = context.args.text("src");
  if (access(source.c_str(), R_OK) != 0) {
    if (errno == ENOENT) throw Error(ErrorKind::not_found, "File not found: {}", source);
    if (errno == EACCES) throw Error(ErrorKind::denied, "File is not readable: {}", source);
    throw Error(ErrorKind::failed, "Unable to slurp file: {}: {}", source, std::strerror(errno));
  }
  if (is_folder(source)) {
    throw Error(ErrorKind::invalid, "Source is a directory and must be a file: {}", source);
  }
  context.result = {
      {"content", to_base64(read_file(source))}, {"source", source}, {"encoding", "base64"}};
}

}  // namespace

Module slurp_module() {
  const Option source{
      .name = "src", .type = OptionType::path, .required = true, .aliases = {"path"}};
  return {.spec = {.options = {source}}, .run = run_slurp};
}

}  // namespace drover::modules
