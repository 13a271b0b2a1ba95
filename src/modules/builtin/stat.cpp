#include <unistd.h>

#include "base/text.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/checksum.hpp"
#include "modules/files/description.hpp"
#include "modules/files/inode.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// The type and the character set, as file(1) gives them.
std::pair<std::string, std::string> media_type(const std::string& path, const FileStatus& status) {
  // Starting it takes many times longer than all the rest.
  if (is_link(path)) return {"inode/symlink", "binary"};
  if (S_ISDIR(status.st_mode)) return {"inode/directory", "binary"};
  if (S_ISREG(status.st_mode) && status.st_size == 0) return {"inode/x-empty", "binary"};

  constexpr std::string_view separator = "; charset=";
  const std::string answer = ask_program({"file", "--brief", "--mime", "--", path}).value_or("");
  const std::size_t at = answer.find(separator);
  if (at == answer.npos) return {"unknown", "unknown"};
  return {answer.substr(0, at), trim(answer.substr(at + separator.size()))};
}

data::Dict inode_fields(const std::string& path) {
  const unsigned flags = inode_flags(path).value_or(0);
  const std::optional<unsigned> generation = inode_generation(path);
  return {{"version", generation ? data::Value(std::to_string(*generation)) : data::Value()},
          {"attributes", list_of(flag_names(flags))},
          {"attr_flags", flag_letters(flags)}};
}

void run_stat(Context& context) {
  const Arguments& args = context.args;
  const std::string& path = args.text("path");
  const auto status = args.flag("follow") ? target_status(path) : own_status(path);
  if (!status) {
    if (errno != ENOENT) throw errno_error("look at " + path);
    context.result.set("stat", data::Dict{{"exists", false}});
    return;
  }
  data::Dict fields{{"exists", true}, {"path", path}};
  fields.update(describe_status(*status, context.accounts));
  fields.update({{"blocks", status->st_blocks},
                 {"block_size", status->st_blksize},
                 {"device_type", status->st_rdev},
                 {"readable", is_readable(path)},
                 {"writeable", access(path.c_str(), W_OK) == 0},
                 {"executable", access(path.c_str(), X_OK) == 0}});
  if (S_ISLNK(status->st_mode)) {
    fields.update({{"lnk_source", real_path(path)}, {"lnk_target", link_target(path)}});
  }
  if (S_ISREG(status->st_mode) && is_readable(path) && args.flag("get_checksum")) {
    fields.set("checksum", checksum_of(content_of_file(path), args.text("checksum_algorithm")));
  }
  if (args.flag("get_mime")) {
    const auto [type, characters] = media_type(path, *status);
    fields.update({{"mimetype", type}, {"charset", characters}});
  }
  if (args.flag("get_attributes")) fields.update(inode_fields(path));
  if (args.flag("get_selinux_context")) {
    data::List label = list_of(selinux_label(path));
    label.resize(4);
    fields.set("selinux_context", std::move(label));
  }
  context.result.set("stat", std::move(fields));
}

}  // namespace

Module stat_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "path", .type = path, .required = true, .aliases = {"dest", "name"}},
      {.name = "follow", .type = flag},
      {.name = "get_checksum", .type = flag, .fallback = true},
      {.name = "get_mime",
       .type = flag,
       .fallback = true,
       .aliases = {"mime", "mime_type", "mime-type"}},
      {.name = "get_attributes", .type = flag, .fallback = true, .aliases = {"attr", "attributes"}},
      {.name = "get_selinux_context", .type = flag},
      checksum_option()};
  return {.spec = {.options = std::move(options)}, .run = run_stat};
}

}  // namespace drover::modules
