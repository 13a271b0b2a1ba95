// An archive from the control node comes in one of these, with its name in `_original_src`:
//
//   _content   its bytes, if it is small
//   _listing   enough to see that it is unpacked already, which needs no agent
//   src        its upload
//
// Where `creates` or the listing does not settle the call, the answer is `_needs_content`.

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "modules/files/attributes.hpp"
#include "modules/transfer/catalog.hpp"
#include "modules/transfer/destination.hpp"
#include "modules/transfer/download.hpp"
#include "modules/transfer/spool.hpp"
#include "modules/transfer/unpack_comparison.hpp"
#include "modules/transfer/unpacking.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {
namespace {

bool has_archive_itself(const Arguments& args) {
  return args.has("src") || args.has("_content");
}

std::string shown_archive_name(const Arguments& args) {
  return without_password(args.text_if_given("_original_src").value_or(args.text("src")));
}

Descriptor open_archive(const Arguments& args) {
  const std::string& source = args.text("src");
  if (args.has("_content") || is_url(source)) {
    Spool spool;
    if (args.has("_content")) {
      spool.append(args.text("_content"));
    } else {
      download_into(source, {.validate_certs = args.flag("validate_certs")},
                    [&](std::string_view piece) { spool.append(piece); });
    }
    return spool.release();
  }
  if (!path_exists(source)) throw Error(ErrorKind::not_found, "Source '{}' does not exist", source);
  if (!fs::is_regular_file(source) || !is_readable(source)) {
    throw Error(ErrorKind::denied, "Source '{}' not readable", source);
  }
  return open_file(source, O_RDONLY);
}

/// This reads all of it, so a damaged archive changes nothing.
ArchiveListing listing_or_refusal(const Arguments& args, const Descriptor& archive) {
  try {
    return list_archive(archive);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::not_supported) leave_to_python(error.message());
    if (error.kind() != ErrorKind::invalid) throw;
    throw Error(ErrorKind::invalid, "Invalid archive '{}': {}", shown_archive_name(args),
                error.message())
        .with_hint("it must be a whole zip or tar; a tar may be packed by gzip, bzip2, xz or zstd");
  }
}

const char* handler_name(ArchiveKind kind) {
  if (kind == ArchiveKind::zip) return "ZipArchive";
  return kind == ArchiveKind::gzipped_tar ? "TgzArchive" : "TarArchive";
}

/// As in Ansible: to each listed name, and to the top folders, also if the archive has no member
/// for them. What was stripped to nothing stands for `dest`.
void apply_attributes_to_members(Context& context, const std::vector<std::string>& names) {
  const std::vector<Option> options = with_file_options({});
  const auto is_given = [&](const Option& option) { return context.args.has(option.name); };
  if (std::ranges::none_of(options, is_given)) return;

  // Children first, since a folder's new mode may shut its owner out.
  std::set<std::string, std::greater<>> paths;
  for (const std::string& name : names) {
    const std::string path = path_of_member(name, 0).value_or("");
    paths.insert({path, name.starts_with("./") ? "" : path.substr(0, path.find('/'))});
  }
  UnpackDestination destination(context.args.text("dest"));
  Attributes attributes(context);
  for (const std::string& path : paths) attributes.apply(destination.place_of(path));
}

void unarchive_listed(Context& context, const ArchiveListing& listing, const Descriptor& archive,
                      TarFlags flags) {
  const Arguments& args = context.args;
  const UnpackRules rules(context, listing.kind, flags);
  rules.require_included(listing.members);
  Attributes(context).verify();
  const std::string differences = differences_from_archive(args, rules, listing.members);
  const bool unpacks = !differences.empty() && !context.check_mode;
  if (unpacks && !archive) {
    context.result = {{"_needs_content", true}};
    return;
  }

  context.result = {{"handler", handler_name(listing.kind)},
                    {"dest", args.text("dest")},
                    {"src", shown_archive_name(args)}};
  context.changed = !differences.empty();
  if (context.changed && context.diff_mode && rules.is_zip()) {
    context.result.set("diff", data::Dict{{"prepared", differences}});
  }
  if (unpacks) {
    unpack_archive(archive, rules, args.text("dest"));
    // Playbooks look here for what Ansible has from tar or unzip.
    context.result.set("extract_results", data::Dict{{"rc", 0}, {"out", ""}, {"err", ""}});
  }

  std::vector<std::string> names;
  for (const ArchiveMember& member : listing.members) {
    if (rules.selects(member)) names.push_back(rules.listed_name(member));
  }
  apply_attributes_to_members(context, names);
  if (args.flag("list_files")) context.result.set("files", list_of(names));
}

void run_unarchive(Context& context) {
  const Arguments& args = context.args;
  const auto skip = [&](const std::string& why) {
    context.result = {{"skipped", true}, {"msg", why}};
  };
  if (path_exists(args.text("creates"))) {
    return skip(fmt::format("skipped, since {} exists", args.text("creates")));
  }
  if (!is_folder(args.text("dest"))) {
    throw Error(ErrorKind::not_found, "dest '{}' must be an existing dir", args.text("dest"));
  }
  const std::vector<std::string> extra = args.texts("extra_opts");
  const auto leave_extra_opts = [&] {
    leave_to_python(fmt::format("drover's own module lacks the extra_opts {}", join(extra, " ")));
  };
  const std::optional<TarFlags> flags = read_tar_flags(extra);
  if (!flags) leave_extra_opts();
  if (!has_archive_itself(args) && !args.has("_listing")) {
    context.result = {{"_needs_content", true}};
    return;
  }

  const Descriptor archive = has_archive_itself(args) ? open_archive(args) : Descriptor();
  const ArchiveListing listing =
      archive ? listing_or_refusal(args, archive) : unpack_listing(args.text("_listing"));
  if (listing.kind == ArchiveKind::zip && !extra.empty()) leave_extra_opts();
  if (listing.kind != ArchiveKind::zip && context.check_mode) {
    // Later tasks that go by `changed` would otherwise look for files that are not there.
    return skip(
        "remote module (ansible.legacy.unarchive) does not support check mode when using gtar");
  }
  unarchive_listed(context, listing, archive, *flags);
}

}  // namespace

Module unarchive_module() {
  using enum OptionType;
  std::vector<Option> options =
      with_file_options({{.name = "src", .type = path},
                         {.name = "dest", .type = path, .required = true},
                         {.name = "creates", .type = path},
                         {.name = "include", .type = list, .elements = string},
                         {.name = "exclude", .type = list, .elements = string},
                         {.name = "extra_opts", .type = list, .elements = string},
                         {.name = "keep_newer", .type = flag},
                         {.name = "list_files", .type = flag},
                         {.name = "validate_certs", .type = flag, .fallback = true},
                         {.name = "io_buffer_size", .type = integer},  // It changes no outcome.
                         // The control node has acted on these three.
                         {.name = "remote_src", .type = flag},
                         {.name = "copy", .type = flag},
                         {.name = "decrypt", .type = flag},
                         {.name = "_content"},
                         {.name = "_listing"},
                         {.name = "_original_src"}});
  return {.spec = {.options = std::move(options), .exclusive = {{"include", "exclude"}}},
          .run = run_unarchive,
          .needs_agent = [](const Arguments& args) {
            return has_archive_itself(args) && read_tar_flags(args.texts("extra_opts"));
          }};
}

}  // namespace drover::modules
