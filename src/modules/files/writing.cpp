#include "modules/files/writing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "base/files.hpp"
#include "data/python.hpp"
#include "modules/files/inode.hpp"
#include "modules/files/modes.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/local_time.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

/// Ansible's `max_diff_size`.
constexpr std::size_t largest_diffed_file = 104448;

void write_content(const Descriptor& file, const Content& content) {
  content([&](std::string_view piece) { write_all(file.get(), piece); });
}

/// A private file that is removed unless it has been renamed.
class DraftFile {
 public:
  DraftFile(const std::string& folder, const std::string& suffix)
      : path_(join_path(folder, ".drover-XXXXXX" + suffix)) {
    const HeldSignals held;
    file_ = Descriptor(mkostemps(path_.data(), static_cast<int>(suffix.size()), O_CLOEXEC));
    if (!file_) throw errno_error("write in " + folder);
    note_unfinished_file(path_);
  }
  explicit DraftFile(std::string written) : path_(std::move(written)) {}
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile() {
    if (!path_.empty()) unlink(path_.c_str());
    const HeldSignals held;
    note_unfinished_file("");
  }

  const std::string& path() const { return path_; }

  void fill(const Content& content) {
    write_content(file_, content);
    // A network file system reports a full disk only now.
    if (close(file_.release()) != 0) throw errno_error("write " + path_);
  }

  bool rename_to(const std::string& destination) {
    if (rename(path_.c_str(), destination.c_str()) != 0) return false;
    path_.clear();
    return true;
  }

 private:
  std::string path_;
  Descriptor file_;
};

void inherit_metadata(const std::string& from, const FileStatus& status, const std::string& to) {
  // Only root can give a file away, but others may still keep its group.
  if (chown(to.c_str(), status.st_uid, status.st_gid) != 0) {
    std::ignore = chown(to.c_str(), static_cast<uid_t>(-1), status.st_gid);
  }
  copy_extended_attributes(from, to);
  // Some file systems have no modes.
  chmod(to.c_str(), status.st_mode & permission_bits);
}

void run_validator(Context& context, const std::string& draft) {
  const std::string& command = context.args.text("validate");
  if (command.empty()) return;
  if (command.find("%s") == command.npos) {
    throw Error(ErrorKind::invalid, "validate must contain %s: {}", command);
  }
  // The path goes in after the splitting, so that a space in it does no harm.
  std::vector<std::string> argv;
  for (const std::string& given : data::split_like_shell(command)) {
    const std::string word = expand_path(given);
    std::string& filled = argv.emplace_back();
    for (std::size_t at = 0; at < word.size(); ++at) {
      if (word.compare(at, 2, "%s") == 0 || word.compare(at, 2, "%%") == 0) {
        filled += word[++at] == 's' ? draft : "%";
      } else {
        filled += word[at];
      }
    }
  }
  const ProgramOutput output = run_program({.argv = argv});
  if (output.status == 0) return;
  context.result.update(
      {{"exit_status", output.status}, {"stdout", output.out}, {"stderr", output.err}});
  throw Error(ErrorKind::failed, "failed to validate: rc:{} error:{}", output.status, output.err);
}

std::string make_backup(const std::string& path, const FileStatus& status) {
  const std::string moment = format_moment("%Y-%m-%d@%H:%M:%S", wall_clock().tv_sec);
  // One process may change a file twice in a second, so the number is only at first its id.
  pid_t number = getpid();
  const auto name = [&] { return fmt::format("{}.{}.{}~", path, number, moment); };
  while (own_status(name())) ++number;
  std::string backup = name();
  write_content(open_file(backup, O_WRONLY | O_CREAT | O_EXCL), content_of_file(path));
  inherit_metadata(path, status, backup);
  const std::array times{status.st_atim, status.st_mtim};
  utimensat(AT_FDCWD, backup.c_str(), times.data(), 0);
  return backup;
}

/// Returns whether the draft itself is now the file.
bool put_in_place(DraftFile& draft, const std::string& path, bool allows_unsafe) {
  if (draft.rename_to(path)) return true;
  if (!allows_unsafe) {
    const bool is_mounted = errno == EBUSY;
    Error error = errno_error("replace " + path);
    if (!is_mounted) throw Error(error);
    throw std::move(error).with_hint("it is a mount point; unsafe_writes would write it in place");
  }
  write_content(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE),
                content_of_file(draft.path()));
  return false;
}

std::optional<std::string> write_and_rename(Context& context, const std::string& path,
                                            const Content& content, Attributes& attributes,
                                            const std::string& written) {
  if (const auto status = own_status(path);
      status && !S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode)) {
    // Above all, /dev/null is not to become a file.
    throw Error(ErrorKind::refused, "{} is no regular file, so it is not replaced", path);
  }
  const bool allows_unsafe = context.args.flag("unsafe_writes");
  std::string folder = folder_of(path);
  if (access(folder.c_str(), W_OK) != 0) {
    if (!allows_unsafe) throw Error(ErrorKind::denied, "Destination {} not writable", folder);
    folder = scratch_folder();
  }
  // Some validators go by the extension.
  const std::string suffix = context.args.has("validate") ? fs::path(path).extension() : "";
  DraftFile draft = written.empty() ? DraftFile(folder, suffix) : DraftFile(written);
  if (written.empty()) draft.fill(content);

  const std::optional<FileStatus> old = own_status(path);
  if (old && !S_ISLNK(old->st_mode)) {
    inherit_metadata(path, *old, draft.path());
  } else {
    chmod(draft.path().c_str(), DEFFILEMODE & ~current_umask());
  }
  attributes.apply_permissions(draft.path(), path);
  run_validator(context, draft.path());

  std::optional<std::string> backup;
  if (const auto saved = context.args.flag("backup") ? target_status(path) : std::nullopt) {
    backup = make_backup(path, *saved);
  }
  const std::string old_flags = old ? flag_letters(inode_flags(path).value_or(0)) : "";
  if (!put_in_place(draft, path, allows_unsafe)) attributes.apply_permissions(path, path);
  if (changed_flags(0, old_flags) != 0) {
    set_inode_flags(path, changed_flags(inode_flags(path).value_or(0), old_flags));
  }
  return backup;
}

void add_diff_side(data::Dict& diff, const char* side, const std::string& prefix,
                   const Content& content) {
  std::string text;
  content([&](std::string_view piece) {
    if (text.size() <= largest_diffed_file) text += piece;
  });
  if (text.size() > largest_diffed_file) {
    diff.set(prefix + "_larger", largest_diffed_file);
  } else if (text.find('\0') != text.npos) {
    diff.set(prefix + "_binary", 1);
  } else {
    diff.set(side, std::move(text));
  }
}

}  // namespace

std::vector<Option> with_writing_options(std::vector<Option> options) {
  options.push_back({.name = "backup", .type = OptionType::flag});
  options.push_back({.name = "validate"});
  return with_file_options(std::move(options));
}

std::optional<std::string> install_file(Context& context, const std::string& path,
                                        const Content& content, Attributes& attributes,
                                        const std::string& written) {
  attributes.verify();
  if (context.check_mode) {
    context.changed = true;
    return std::nullopt;
  }
  const bool had_changed = context.changed;
  std::optional<std::string> backup;
  try {
    backup = write_and_rename(context, path, content, attributes, written);
  } catch (const Error&) {
    context.changed = had_changed;  // What was done to the draft went with it.
    throw;
  }
  context.changed = true;
  attributes.apply_flags(path);
  return backup;
}

data::Dict content_diff(const std::string& path, const Content& content) {
  data::Dict diff;
  if (path_exists(path)) {
    diff.set("before_header", path);
    add_diff_side(diff, "before", "dst", content_of_file(path));
  } else {
    diff.set("before", "");
  }
  diff.set("after_header", path);
  add_diff_side(diff, "after", "src", content);
  return diff;
}

void deliver_file(Context& context, const std::string& path, const Content& content,
                  Attributes& attributes, const std::string& written) {
  const data::Value diff = context.diff_mode ? content_diff(path, content) : data::Value();
  if (const auto backup = install_file(context, path, content, attributes, written)) {
    context.result.set("backup_file", *backup);
  }
  if (context.diff_mode) context.result.set("diff", diff);
}

}  // namespace drover::modules
