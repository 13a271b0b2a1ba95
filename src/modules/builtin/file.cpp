#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/builtin/catalog.hpp"
#include "modules/files/attributes.hpp"
#include "modules/files/description.hpp"
#include "modules/system/local_time.hpp"

namespace drover::modules {
namespace {

/// `access_time` or `modification_time`, for `utimensat`.
timespec wanted_time(const Arguments& args, const std::string& option) {
  const std::string text =
      args.text_if_given(option).value_or(args.text("state") == "touch" ? "now" : "preserve");
  if (text == "now") return {0, UTIME_NOW};
  if (text == "preserve") return {0, UTIME_OMIT};
  const std::string& format = args.text(option + "_format");
  std::tm parts{};
  parts.tm_mday = 1;
  parts.tm_isdst = -1;
  const char* end = strptime(text.c_str(), format.c_str(), &parts);
  if (end == nullptr || *end != '\0') {
    throw Error(ErrorKind::invalid, "{} '{}' does not have the format {}", option, text, format);
  }
  return {std::mktime(&parts), 0};
}

bool are_same_file(const std::optional<FileStatus>& one, const std::optional<FileStatus>& other) {
  return one && other && one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

data::Dict contents_of_tree(const std::string& folder) {
  data::List folders;
  data::List files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    (is_folder(entry.path()) ? folders : files).emplace_back(entry.path().string());
  }
  return {{"directories", std::move(folders)}, {"files", std::move(files)}};
}

void warn_of_missing_accounts(Context& context) {
  const auto check = [&](const std::string& name, const char* kind, const char* id, bool is_known) {
    if (is_known) return;
    context.warnings.emplace_back(
        fmt::format("failed to look up {} {}{}; a real run needs it made before this task", kind,
                    parse_integer(name) ? id : "", name));
  };
  if (const std::string& owner = context.args.text("owner"); !owner.empty()) {
    check(owner, "user", "with uid ", context.accounts.user(owner).has_value());
  }
  if (const std::string& group = context.args.text("group"); !group.empty()) {
    check(group, "group", "with gid ", context.accounts.group(group).has_value());
  }
}

/// Brings one path into one of `file`'s states.
class PathChange {
 public:
  PathChange(Context& context, std::string path)
      : context_(context),
        path_(std::move(path)),
        attributes_(context),
        times_{wanted_time(context.args, "access_time"),
               wanted_time(context.args, "modification_time")} {}

  void bring_into(const std::string& state) {
    if ((state == "file" || state == "directory") && follows() && is_link(path_)) {
      path_ = real_path(path_);
    }
    present_ = state_of(path_);
    const bool names_dest = state == "link" || state == "hard" || state == "touch";
    context_.result.set(names_dest ? "dest" : "path", path_);
    attributes_.diff.add("path", path_, path_);
    if (present_ != state && !(present_ == "hard" && state == "file")) {
      attributes_.diff.add("state", present_, state);
    }

    if (state == "absent") make_absent();
    if (state == "file") adjust_file();
    if (state == "directory") make_directory();
    if (state == "touch") touch();
    if (state == "link") make_symbolic_link();
    if (state == "hard") make_hard_link();
    if (state != "absent" || context_.changed)
      context_.result.set("diff", attributes_.diff.to_dict());
  }

 private:
  bool follows() const { return context_.args.flag("follow"); }

  /// Notes a change, and returns whether to carry it out.
  bool changes() {
    context_.changed = true;
    return !context_.check_mode;
  }

  void adjust(const std::string& path) {
    attributes_.apply_permissions(path, path);
    adjust_times(path);
    attributes_.apply_flags(path);
  }

  void adjust_times(const std::string& path) {
    if (times_[0].tv_nsec == UTIME_OMIT && times_[1].tv_nsec == UTIME_OMIT) return;
    const std::optional<FileStatus> status = own_status(path);
    if (!status) return;
    const auto differs = [&](const char* name, const timespec& present, const timespec& wanted) {
      if (wanted.tv_nsec == UTIME_OMIT) return false;
      const double time = in_seconds(wanted.tv_nsec == UTIME_NOW ? wall_clock() : wanted);
      if (time == in_seconds(present)) return false;
      attributes_.diff.add(name, in_seconds(present), time);
      return true;
    };
    const bool access_differs = differs("atime", status->st_atim, times_[0]);
    if (!differs("mtime", status->st_mtim, times_[1]) && !access_differs) return;
    if (changes() && utimensat(AT_FDCWD, path.c_str(), times_.data(), AT_SYMLINK_NOFOLLOW) != 0) {
      throw errno_error("set the times of " + path);
    }
  }

  void adjust_tree(const std::string& folder) {
    const std::optional<FileStatus> status = target_status(folder);
    // Links that are followed can lead in a circle.
    if (!status || !visited_.emplace(status->st_dev, status->st_ino).second) return;
    for (const std::string& name : names_in(folder)) {
      std::string path = join_path(folder, name);
      adjust(path);
      if (is_link(path)) {
        if (!follows() || !path_exists(path)) continue;
        path = real_path(path);
        adjust(path);
      }
      if (is_folder(path)) adjust_tree(path);
    }
  }

  void make_absent() {
    if (present_ != "absent") {
      if (present_ == "directory" && context_.diff_mode) {
        attributes_.diff.before.set("path_content", contents_of_tree(path_));
      }
      // "link/" is the folder that the link leads to, which would be emptied and then stay.
      if (path_.ends_with('/') && is_link(path_.substr(0, path_.find_last_not_of('/') + 1))) {
        throw Error(ErrorKind::invalid, "{} is a link; name it without the final '/'", path_);
      }
      if (!context_.check_mode) fs::remove_all(path_);
      context_.changed = true;
    }
    if (!context_.check_mode || present_ == "absent") context_.result.set("state", "absent");
  }

  void adjust_file() {
    if (present_ != "file" && present_ != "hard") {
      context_.result.set("state", present_);
      throw Error(ErrorKind::refused, "file ({}) is {}, cannot continue", path_, present_);
    }
    adjust(path_);
  }

  void make_directory() {
    if (present_ == "absent") {
      make_folders(context_, path_, &attributes_);
      adjust_times(path_);
      return;
    }
    if (present_ != "directory") {
      throw Error(ErrorKind::already_exists, "{} already exists as a {}", path_, present_);
    }
    adjust(path_);
    if (!context_.args.flag("recurse")) return;
    const AttributeDiff of_top = attributes_.diff;
    adjust_tree(path_);
    attributes_.diff = of_top;
  }

  void touch() {
    const std::string target = follows() && is_link(path_) ? real_path(path_) : path_;
    if (own_status(target)) return adjust(target);
    if (context_.check_mode) {
      context_.changed = true;
      return;
    }
    open_file(target, O_WRONLY | O_CREAT, DEFFILEMODE);
    try {
      adjust(target);
    } catch (const Error&) {
      unlink(target.c_str());
      context_.changed = false;
      throw;
    }
    context_.changed = true;
  }

  /// Makes a link beside the path and renames it, so that the path is never missing.
  void put_link(const std::string& source, int (*make)(const char*, const char*)) {
    attributes_.verify();
    if (!context_.check_mode) {
      const std::string draft =
          join_path(folder_of(path_), fmt::format(".drover-{}.{}", getpid(), wall_clock().tv_nsec));
      if (make(source.c_str(), draft.c_str()) != 0) throw errno_error("make the link " + path_);
      if ((present_ == "directory" && rmdir(path_.c_str()) != 0) ||
          rename(draft.c_str(), path_.c_str()) != 0) {
        const Error error = errno_error("replace " + path_);
        unlink(draft.c_str());
        throw Error(error);
      }
    }
    context_.changed = true;
  }

  void check_link_may_be_made(const std::string& source) const {
    const bool is_forced = context_.args.flag("force");
    const std::string reached = join_path(folder_of(path_), source);
    if (!is_forced && !path_exists(reached)) {
      throw Error(ErrorKind::not_found, "src file does not exist: {}", reached)
          .with_hint("force=yes makes the link all the same");
    }
    if (present_ == "absent" || present_ == "link") return;
    if (!is_forced) {
      throw Error(ErrorKind::refused, "refusing to convert from {} to symlink for {}", present_,
                  path_);
    }
    if (present_ == "directory" && !names_in(path_).empty()) {
      throw Error(ErrorKind::refused, "the directory {} is not empty, refusing to convert it",
                  path_);
    }
  }

  void make_symbolic_link() {
    const std::optional<std::string> old =
        present_ == "link" ? std::optional(link_target(path_)) : std::nullopt;
    const std::optional<std::string> given = context_.args.text_if_given("src");
    if (!given && !old)
      throw Error(ErrorKind::invalid, "src is required for creating new symlinks");
    const std::string source = given ? *given : *old;
    context_.result.set("src", source);
    if (given) check_link_may_be_made(source);
    if (source != old) {
      if (old) attributes_.diff.add("src", *old, source);
      put_link(source, symlink);
      if (context_.check_mode) return;
    }
    if (!follows()) return adjust(path_);
    if (path_exists(path_)) return adjust(real_path(path_));
    context_.warnings.emplace_back(fmt::format(
        "{} leads to nothing, so no attributes were set; follow=false sets the link's own", path_));
  }

  void make_hard_link() {
    const std::optional<std::string> source = context_.args.text_if_given("src");
    if (!source) {
      if (present_ == "hard") return adjust(path_);
      throw Error(ErrorKind::invalid, "src is required for creating new hardlinks");
    }
    context_.result.set("src", *source);
    if (!path_exists(*source)) throw Error(ErrorKind::not_found, "src does not exist");
    const std::string original = follows() ? real_path(*source) : *source;
    if (!are_same_file(own_status(original), own_status(path_))) {
      if (present_ != "absent" && present_ != "link" && !context_.args.flag("force")) {
        throw Error(ErrorKind::already_exists, "Cannot link, {} exists at destination",
                    present_ == "hard" ? "different hard link" : present_);
      }
      put_link(original, link);
      if (context_.check_mode) return;
    }
    adjust(path_);
  }

  Context& context_;
  std::string path_;
  std::string present_;
  Attributes attributes_;
  std::array<timespec, 2> times_;
  std::set<std::pair<dev_t, ino_t>> visited_;
};

/// A folder stands for the file in it that has the source's name.
std::string path_to_change(const Arguments& args) {
  const std::string& path = args.text("path");
  const std::string name =
      args.text_if_given("_original_basename").value_or(base_name(args.text("src")));
  const std::string& state = args.text("state");
  if (name.empty() || state == "link" || state == "absent" || !is_folder(path)) return path;
  return join_path(path, name);
}

std::string state_to_reach(const Arguments& args, const std::string& path) {
  if (args.has("state")) return args.text("state");
  std::string present = state_of(path);
  if (present != "absent") return present;
  return args.flag("recurse") ? "directory" : "file";
}

void run_file(Context& context) {
  const Arguments& args = context.args;
  const std::string path = path_to_change(args);
  if (args.has("_diff_peek")) {
    const bool is_binary = path_exists(path) && !is_folder(path) &&
                           read_some(open_file(path, O_RDONLY).get()).find('\0') != path.npos;
    context.result = {{"path", path}, {"appears_binary", is_binary}};
    return;
  }
  const std::string state = state_to_reach(args, path);
  if (args.flag("recurse") && state != "directory") {
    throw Error(ErrorKind::invalid, "recurse option requires state to be 'directory'");
  }
  if (!args.text("src").empty() && state != "link" && state != "hard") {
    throw Error(ErrorKind::invalid, "src option requires state to be 'link' or 'hard'");
  }
  if (path.empty() && state != "absent") throw Error(ErrorKind::invalid, "path is empty");
  if (context.check_mode && state != "absent") warn_of_missing_accounts(context);
  PathChange(context, path).bring_into(state);
}

}  // namespace

Module file_module() {
  using enum OptionType;
  const char* time_format = "%Y%m%d%H%M.%S";
  std::vector<Option> options = with_file_options(
      {{.name = "path", .type = path, .required = true, .aliases = {"dest", "name"}},
       {.name = "state", .choices = {"absent", "directory", "file", "hard", "link", "touch"}},
       {.name = "src", .type = path},
       {.name = "recurse", .type = flag},
       {.name = "force", .type = flag},
       {.name = "follow", .type = flag, .fallback = true},
       {.name = "access_time"},
       {.name = "access_time_format", .fallback = time_format},
       {.name = "modification_time"},
       {.name = "modification_time_format", .fallback = time_format},
       {.name = "_original_basename"},
       {.name = "_diff_peek", .type = flag}});
  return {.spec = {.options = std::move(options)}, .run = run_file};
}

}  // namespace drover::modules
