#include "data/python.hpp"
#include "data/regex.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

std::vector<std::string> fragments_to_assemble(const Arguments& args) {
  const std::string& folder = args.text("src");
  if (!path_exists(folder)) throw Error(ErrorKind::not_found, "Source ({}) does not exist", folder);
  if (!is_folder(folder)) throw Error(ErrorKind::invalid, "Source ({}) is not a directory", folder);
  const data::Regex wanted(args.text("regexp"));
  std::vector<std::string> fragments;
  for (const std::string& name : names_in(folder)) {
    if (!wanted.search(name) || (args.flag("ignore_hidden") && name.starts_with('.'))) continue;
    const std::string path = join_path(folder, name);
    const std::optional<FileStatus> status = target_status(path);
    if (status && S_ISREG(status->st_mode)) fragments.push_back(path);
  }
  return fragments;
}

/// The delimiter as a whole line. Its backslashes are read as in a Python string.
std::string delimiter_line(const std::string& delimiter) {
  if (delimiter.empty()) return "";
  const std::optional<data::Value> literal = delimiter.find('\\') != delimiter.npos
                                                 ? data::parse_literal("'''" + delimiter + " '''")
                                                 : std::nullopt;
  std::string line = delimiter;
  if (literal && literal->is_string()) {
    line = literal->as_string();
    line.pop_back();  // The space, which keeps a final quote from ending the literal.
  }
  return line.ends_with('\n') ? line : line + '\n';
}

void run_assemble(Context& context) {
  const std::vector<std::string> fragments = fragments_to_assemble(context.args);
  const std::string delimiter = delimiter_line(context.args.text("delimiter"));
  const Content content = [&](const std::function<void(std::string_view)>& take) {
    for (const std::string& fragment : fragments) {
      bool ends_line = false;
      read_in_pieces(fragment, [&](std::string_view piece) {
        take(piece);
        ends_line = piece.ends_with('\n');
      });
      if (&fragment == &fragments.back()) break;
      if (!ends_line) take("\n");
      take(delimiter);
    }
  };

  const std::string& dest = context.args.text("dest");
  if (is_folder(dest)) throw Error(ErrorKind::refused, "Destination {} is a directory", dest);
  const std::string checksum = checksum_of(content);
  context.result = {{"src", context.args.text("src")},
                    {"dest", dest},
                    {"checksum", checksum},
                    {"md5sum", checksum_of(content, "md5")},
                    {"msg", "OK"}};
  Attributes attributes(context);
  if (path_exists(dest) && checksum_of(content_of_file(dest)) == checksum) {
    attributes.apply(dest);
  } else {
    deliver_file(context, dest, content, attributes);
  }
}

}  // namespace

Module assemble_module() {
  using enum OptionType;
  std::vector<Option> options = with_writing_options(
      {{.name = "src", .type = path, .required = true},
       {.name = "dest", .type = path, .required = true},
       {.name = "delimiter"},
       {.name = "regexp"},
       {.name = "ignore_hidden", .type = flag},
       // These two are for fragments on the control node, which sends a `copy`.
       {.name = "remote_src", .type = flag},
       {.name = "decrypt", .type = flag}});
  return {.spec = {.options = std::move(options)}, .run = run_assemble};
}

}  // namespace drover::modules
