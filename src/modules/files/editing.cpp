#include "modules/files/editing.hpp"

#include "base/files.hpp"
#include "modules/files/encoding.hpp"
#include "modules/files/writing.hpp"
#include "modules/system/lines.hpp"
#include "modules/system/paths.hpp"

namespace drover::modules {
namespace {

data::Dict headed_diff(data::Value before, data::Value after, const std::string& header) {
  return {{"before", std::move(before)},
          {"after", std::move(after)},
          {"before_header", header},
          {"after_header", header}};
}

}  // namespace

std::vector<Option> with_editing_options(std::vector<Option> options) {
  options.push_back({.name = "path",
                     .type = OptionType::path,
                     .required = true,
                     .aliases = {"dest", "destfile", "name"}});
  options.push_back({.name = "encoding", .fallback = "utf-8"});
  return with_writing_options(std::move(options));
}

EditedFile::EditedFile(Context& context, LineEndings endings)
    : context_(context), path_(context.args.text("path")), exists_(path_exists(path_)) {
  if (is_folder(path_)) {
    context.result.set("rc", 256);
    throw Error(ErrorKind::invalid, "Path {} is a directory !", path_);
  }
  if (exists_) text_ = decode_text(read_file(path_), context.args.text("encoding"));
  if (endings == LineEndings::made_lf) text_ = with_lf_endings(text_);
}

void EditedFile::fail_as_missing(std::string_view noun) const {
  context_.result.set("rc", 257);
  throw Error(ErrorKind::not_found, "{} {} does not exist !", noun, path_);
}

std::optional<std::string> EditedFile::finish(const std::optional<std::string>& text,
                                              std::string message) {
  const std::string target = is_link(path_) ? real_path(path_) : path_;
  Attributes attributes(context_);
  std::optional<std::string> backup;
  if (text) {
    const std::string bytes = encode_text(*text, context_.args.text("encoding"));
    if (!exists_) make_folders(context_, folder_of(target));
    backup = install_file(context_, target, content_of_bytes(bytes), attributes);
  }
  if (exists_ && (!text || context_.check_mode)) attributes.apply(target);

  if (!attributes.diff.after.empty()) {
    if (!message.empty()) message += " and ";
    message += "ownership, perms or SE linux context changed";
  }
  context_.result.set("msg", std::move(message));
  const bool shows_text = context_.diff_mode && text;
  context_.result.set("diff", data::List{headed_diff(shows_text ? text_ : "",
                                                     shows_text ? *text : "", path_ + " (content)"),
                                         headed_diff(attributes.diff.before, attributes.diff.after,
                                                     path_ + " (file attributes)")});
  return backup;
}

}  // namespace drover::modules
