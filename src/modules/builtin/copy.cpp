#include <unistd.h>

#include "base/files.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/modes.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

bool holds_content(const std::string& path, const std::string& checksum) {
  const std::optional<FileStatus> status = own_status(path);
  return status && S_ISREG(status->st_mode) && is_readable(path) &&
         checksum_of(content_of_file(path)) == checksum;
}

/// The `mode` option, where "preserve" is the source's.
data::Value mode_for_copy(const Arguments& args, const std::string& source) {
  if (args.value("mode") != data::Value("preserve")) return args.value("mode");
  const std::optional<FileStatus> status = target_status(source);
  return status ? data::Value(status->st_mode & permission_bits) : data::Value();
}

/// Copies a folder that is on this host already. What is in it keeps its mode.
class TreeCopy {
 public:
  explicit TreeCopy(Context& context) : context_(context), args_(context.args) {}

  void copy_folder(const std::string& from, const std::string& to) {
    Attributes attributes(context_, nullptr);
    const bool is_new = !path_exists(to);
    if (!is_new && !is_folder(to)) {
      throw Error(ErrorKind::refused, "cannot copy the directory {} over the file {}", from, to);
    }
    make_folders(context_, to, &attributes);
    attributes.apply(to);
    for (const std::string& name : names_in(from)) {
      copy_entry(join_path(from, name), join_path(to, name));
    }
    // Last, as the mode may forbid writing.
    if (is_new) {
      const bool is_given = args_.has("directory_mode");
      Attributes(context_, is_given ? args_.value("directory_mode") : mode_of(from)).apply(to);
    }
  }

 private:
  static data::Value mode_of(const std::string& path) {
    return static_cast<mode_t>(fs::status(path).permissions());
  }

  void copy_entry(const std::string& from, const std::string& to) {
    if (is_link(from) && !args_.flag("local_follow")) return copy_link(from, to);
    if (is_folder(from)) return copy_folder(from, to);
    if (!fs::is_regular_file(from)) {
      throw Error(ErrorKind::not_supported, "cannot copy {}: it is no regular file", from);
    }
    const Content content = content_of_file(from);
    if (own_status(to) && (!args_.flag("force") || holds_content(to, checksum_of(content)))) {
      return Attributes(context_, nullptr).apply(to);
    }
    Attributes attributes(context_, own_status(to) ? data::Value() : mode_of(from));
    install_file(context_, to, content, attributes);
  }

  void copy_link(const std::string& from, const std::string& to) {
    const std::string target = link_target(from);
    if (!is_link(to) || link_target(to) != target) {
      if (own_status(to) && !args_.flag("force")) return;
      if (!context_.check_mode) {
        fs::remove(to);
        fs::create_symlink(target, to);
      }
      context_.changed = true;
    }
    Attributes(context_, nullptr).apply(to);
  }

  Context& context_;
  const Arguments& args_;
};

void copy_remote_folder(Context& context, const std::string& source) {
  const std::string& dest = context.args.text("dest");
  // A source that ends in a slash has no name, so its contents go straight into `dest`.
  const std::string target = join_path(dest, base_name(source));
  if (join_path(real_path(target), "").starts_with(join_path(real_path(source), ""))) {
    throw Error(ErrorKind::invalid, "cannot copy the directory {} into itself", source);
  }
  const std::string top = path_exists(dest) && !source.ends_with('/') ? target : dest;
  context.result = {{"src", source}, {"dest", top}, {"checksum", nullptr}, {"md5sum", nullptr}};
  TreeCopy(context).copy_folder(source, target);
  const bool keeps_mode = context.args.value("mode") == data::Value("preserve");
  if (!keeps_mode) Attributes(context).apply(top);
}

std::string destination_of_copy(const Arguments& args) {
  std::string dest = args.text("dest");
  if (dest.ends_with('/') || is_folder(dest)) {
    const std::string name =
        args.text_if_given("_original_basename").value_or(base_name(args.text("src")));
    if (name.empty()) throw Error(ErrorKind::invalid, "can not use content with a dir as dest");
    dest = join_path(dest, name);
  }
  if (is_folder(dest)) throw Error(ErrorKind::refused, "Destination {} is a directory", dest);
  return args.flag("follow") && is_link(dest) && path_exists(dest) ? real_path(dest) : dest;
}

void prepare_folder_for_copy(Context& context, const std::string& dest) {
  const std::string folder = folder_of(dest);
  const std::string& given = context.args.text("dest");
  if (given.ends_with('/') || is_folder(given)) {
    Attributes attributes(context, context.args.value("directory_mode"));
    make_folders(context, folder, &attributes);
  } else if (!context.check_mode && !is_folder(folder)) {
    if (!path_exists(folder) && errno == EACCES) {
      throw Error(ErrorKind::denied, "Destination directory {} is not accessible", folder);
    }
    throw Error(ErrorKind::not_found, "Destination directory {} does not exist", folder);
  }
}

/// None if only its checksum has come.
std::optional<Content> content_to_copy(const Arguments& args) {
  if (args.has("_content")) return content_of_bytes(args.text("_content"));
  if (args.has("content")) return content_of_bytes(args.text("content"));
  if (!args.has("src")) return std::nullopt;
  const std::string& source = args.text("src");
  if (!path_exists(source)) throw Error(ErrorKind::not_found, "Source {} not found", source);
  if (!is_readable(source)) {
    throw Error(ErrorKind::denied, "Source {} not readable", source);
  }
  return content_of_file(source);
}

void survey_files(Context& context) {
  context.check_mode = true;
  data::List unchanged;
  const data::Value files = context.args.value("_files");
  for (const data::Value& file : files.as_list()) {
    const data::List& fields = file.as_list();
    const std::string path = expand_path(fields.at(0).as_string());
    const bool has_content = holds_content(path, fields.at(1).as_string());
    if (has_content) Attributes(context, fields.at(2)).apply(path);
    unchanged.emplace_back(has_content && !std::exchange(context.changed, false));
  }
  context.result = {{"_unchanged", std::move(unchanged)}};
}

/// The first call for a huge file; modules/protocol.hpp has the steps.
void answer_to_size(Context& context, const std::string& dest) {
  Attributes(context).verify();
  const std::optional<FileStatus> old = own_status(dest);
  const bool differs =
      !old || (S_ISREG(old->st_mode) && old->st_size != context.args.integer("_size"));
  const std::string folder = folder_of(dest);
  if (differs && !context.args.has("validate") && is_folder(folder) &&
      access(folder.c_str(), W_OK) == 0) {
    context.result = {{"_draft_folder", fs::absolute(folder).string()}};
  } else {
    context.result = {{"_needs_checksum", true}};
  }
}

void install_huge_file(Context& context, const std::string& dest, const Content& content) {
  const Arguments& args = context.args;
  const std::string& draft = args.text("src");
  if (std::cmp_not_equal(fs::file_size(draft), args.integer("_size"))) {
    throw Error(ErrorKind::failed, "Copied file does not have the expected size. Transfer failed.");
  }
  context.result.set("checksum", args.text("checksum"));
  if (args.flag("_wants_md5")) context.result.set("md5sum", checksum_of(content, "md5"));
  Attributes attributes(context);
  deliver_file(context, dest, content, attributes, draft);
  context.result.update({{"dest", dest}, {"src", draft}});
}

void run_copy(Context& context) {
  const Arguments& args = context.args;
  const std::string& source = args.text("src");
  if (args.text("dest").empty()) throw Error(ErrorKind::invalid, "dest is required");
  if (args.has("_files")) return survey_files(context);
  if (args.flag("remote_src") && is_folder(source)) return copy_remote_folder(context, source);

  const std::optional<Content> content = content_to_copy(args);
  const std::string dest = destination_of_copy(args);
  // Ansible takes a broken link for a file that is there, except under `remote_src`.
  const bool is_there = args.flag("remote_src") ? path_exists(dest) : own_status(dest).has_value();
  if (!args.flag("force") && is_there) {
    context.result = {{"dest", dest}, {"src", source}};
    return;
  }
  if (args.has("_size")) {
    return content ? install_huge_file(context, dest, *content) : answer_to_size(context, dest);
  }
  const std::string checksum = content ? checksum_of(*content) : args.text("checksum");
  context.result.set("checksum", checksum);
  if (!args.text("checksum").empty() && checksum != args.text("checksum")) {
    context.result.set("expected_checksum", args.text("checksum"));
    throw Error(ErrorKind::failed,
                "Copied file does not match the expected checksum. Transfer failed.");
  }

  Attributes attributes(context, mode_for_copy(args, source));
  if (holds_content(dest, checksum)) {
    context.result.update({{"dest", dest}, {"path", dest}});
    if (args.has("src")) context.result.set("src", source);
    attributes.diff.add("path", dest, dest);
    attributes.apply(dest);
    if (context.diff_mode) context.result.set("diff", attributes.diff.to_dict());
  } else if (content) {
    prepare_folder_for_copy(context, dest);
    deliver_file(context, dest, *content, attributes);
    context.result.update({{"dest", dest},
                           {"src", args.has("src") ? source : args.text("_original_basename")},
                           {"md5sum", checksum_of(*content, "md5")}});
  } else if (context.check_mode && !context.diff_mode) {
    context.changed = true;
    context.result.set("dest", dest);
  } else {
    context.result = {{"_needs_content", true}};
  }
}

}  // namespace

Module copy_module() {
  using enum OptionType;
  std::vector<Option> options =
      with_writing_options({{.name = "dest", .type = path, .required = true},
                            {.name = "src", .type = path},
                            {.name = "content"},
                            {.name = "checksum"},
                            {.name = "force", .type = flag, .fallback = true},
                            {.name = "follow", .type = flag},
                            {.name = "local_follow", .type = flag},
                            {.name = "remote_src", .type = flag},
                            {.name = "directory_mode", .type = raw},
                            {.name = "decrypt", .type = flag},  // The control node has done it.
                            {.name = "_content"},
                            {.name = "_files", .type = raw},
                            {.name = "_size", .type = integer},
                            {.name = "_wants_md5", .type = flag},
                            {.name = "_original_basename"}});
  return {.spec = {.options = std::move(options),
                   .exclusive = {{"src", "content"}},
                   .one_of = {{"src", "content", "_content", "_files", "_size", "checksum"}}},
          .run = run_copy};
}

}  // namespace drover::modules
