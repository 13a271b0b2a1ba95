#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/tuning/catalog.hpp"
#include "modules/tuning/mount_tables.hpp"
#include "modules/tuning/settings.hpp"

namespace drover::modules {
namespace {

bool has_mount_option(const FstabEntry& entry, std::string_view option) {
  return std::ranges::count(split(entry.options, ','), option) > 0;
}

bool is_one_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing);
}

FstabEntry wanted_fstab_entry(const Arguments& args) {
  const auto field = [&](const char* option) {
    std::string text = single_line(option, args.text(option));
    if (text.empty()) throw Error(ErrorKind::invalid, "{} cannot be missing or empty here", option);
    return text;
  };
  const std::string& state = args.text("state");
  FstabEntry entry{.source = args.text("src"), .point = field("path")};
  if (state == "present" || state == "mounted" || state == "ephemeral") {
    entry = {field("src"), field("path"), field("fstype"),
             "defaults",   field("dump"), field("passno")};
  }
  if (!args.text("opts").empty()) entry.options = single_line("opts", args.text("opts"));
  if (!args.flag("boot") && state != "ephemeral") entry.options += ",noauto";
  return entry;
}

/// One mount point, in fstab and in the kernel. Each public method is a `state`.
class MountPoint {
 public:
  explicit MountPoint(Context& context)
      : context_(context),
        entry_(wanted_fstab_entry(context.args)),
        is_ephemeral_(context.args.text("state") == "ephemeral"),
        fstab_(context.args.text_if_given("fstab").value_or("/etc/fstab")) {}

  void make_present() { save_fstab(with_fstab_entry(read_fstab(), entry_)); }
  void make_absent_from_fstab() { save_fstab(without_fstab_entry(read_fstab(), entry_)); }

  void make_absent() {
    const std::string edited = without_fstab_entry(read_fstab(), entry_);
    if (edited == read_fstab()) return;
    // First, so that a mount which is busy stays listed, and the next run tries again.
    make_unmounted();
    save_fstab(edited);
    if (!context_.check_mode && entry_.point.starts_with('/') && is_folder(entry_.point) &&
        rmdir(entry_.point.c_str()) != 0) {
      throw errno_error("remove the mount point " + entry_.point);
    }
  }

  void make_unmounted() {
    if (!mounted_source()) return;
    if (!context_.check_mode) unmount();
    context_.changed = true;
  }

  void make_mounted() {
    const std::string before = read_fstab();
    const bool was_mounted = mounted_source().has_value();
    make_present();
    try {
      if (!was_mounted || binds_another_folder()) {
        mount();
      } else if (context_.changed) {
        make_remounted();
      }
    } catch (const Error&) {
      // A line that does not mount would stop the next boot.
      if (std::exchange(context_.changed, false)) save_settings(fstab_, before);
      // What was unmounted to take the new options comes back with the old.
      if (was_mounted && !mounted_source()) context_.changed = run_mount_tool({}).status != 0;
      throw;
    }
  }

  void make_ephemeral() {
    const std::optional<std::string> source = mounted_source();
    if (!source) return mount();
    if (*source != entry_.source && !is_one_file(*source, entry_.source) &&
        !is_one_file(entry_.point, entry_.source)) {
      throw Error(ErrorKind::refused, "{} is already mounted, from {}", entry_.point, *source)
          .with_hint("unmount it first, with `state: unmounted`");
    }
    make_remounted();
  }

  void make_remounted() {
    if (!context_.check_mode) remount();
    context_.changed = true;
  }

  void describe() const {
    const Arguments& args = context_.args;
    data::Dict& result = context_.result;
    result.update({{"name", entry_.point},
                   {"opts", entry_.options},
                   {"dump", args.value("dump")},
                   {"passno", args.value("passno")},
                   {"fstab", fstab_},
                   {"boot", args.flag("boot") ? "yes" : "no"},
                   {"backup_file", backup_}});
    for (const char* option : {"src", "fstype"}) {
      if (args.has(option)) result.set(option, args.value(option));
    }
  }

 private:
  std::string read_fstab() const { return read_settings(fstab_); }

  void save_fstab(const std::string& text) {
    if (text == read_fstab()) return;
    if (!context_.check_mode) {
      fs::create_directories(folder_of(fstab_));
      backup_ = save_settings(fstab_, text, context_.args.flag("backup")).value_or("");
    }
    context_.changed = true;
  }

  std::optional<std::string> mounted_source() const {
    return source_mounted_at(read_file("/proc/self/mountinfo"), real_path(entry_.point));
  }

  bool is_binding() const {
    return has_mount_option(entry_, "bind") || has_mount_option(entry_, "rbind");
  }

  bool keeps_files_only_in_memory() const {
    struct statfs system{};
    return !is_binding() && mounted_source() && statfs(entry_.point.c_str(), &system) == 0 &&
           (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
  }

  /// A remount cannot change what is bound.
  bool binds_another_folder() const {
    if (!is_binding()) return false;
    const std::optional<FileStatus> point = target_status(entry_.point);
    const std::optional<FileStatus> source = target_status(entry_.source);
    return point && source && point->st_dev == source->st_dev && point->st_ino != source->st_ino;
  }

  ProgramOutput run_mount_tool(std::initializer_list<std::string> options) const {
    std::vector<std::string> argv{require_tool("mount", "mount or util-linux")};
    argv.insert(argv.end(), options);
    if (is_ephemeral_) {
      argv.insert(argv.end(), {"-t", entry_.type});
      if (entry_.options != "defaults") argv.insert(argv.end(), {"-o", entry_.options});
    } else if (fstab_ != "/etc/fstab") {
      argv.insert(argv.end(), {"-T", fstab_});
    }
    argv.emplace_back("--");
    if (is_ephemeral_) argv.push_back(entry_.source);
    argv.push_back(entry_.point);
    return try_settings_tool(std::move(argv));
  }

  void mount() {
    if (!context_.check_mode) {
      // A file may be bound to a file.
      std::vector<std::string> made;
      if (!path_exists(entry_.point)) made = missing_folders(entry_.point);
      for (const std::string& folder : made) fs::create_directory(folder);
      if (const ProgramOutput output = run_mount_tool({}); output.status != 0) {
        for (const std::string& folder : std::views::reverse(made)) rmdir(folder.c_str());
        throw settings_tool_error("Error mounting " + entry_.point, output);
      }
    }
    context_.changed = true;
  }

  void unmount() const {
    const ProgramOutput output =
        try_settings_tool({require_tool("umount", "mount or util-linux"), "--", entry_.point});
    if (output.status != 0) throw settings_tool_error("Error unmounting " + entry_.point, output);
  }

  void remount() {
    const bool has_own_options =
        context_.args.text("state") == "remounted" && entry_.options != "defaults";
    const ProgramOutput output =
        run_mount_tool({"-o", has_own_options ? "remount," + entry_.options : "remount"});
    if (output.status == 0) return;
    // Mounting anew would take fstab's options, and not these.
    if (has_own_options) throw settings_tool_error("Error remounting " + entry_.point, output);
    if (keeps_files_only_in_memory()) {
      throw settings_tool_error("Error remounting " + entry_.point, output)
          .with_hint(
              "mounting it anew would lose its files; to do so, first use `state: unmounted`");
    }
    unmount();
    mount();
  }

  Context& context_;
  FstabEntry entry_;
  bool is_ephemeral_;
  std::string fstab_;
  std::string backup_;
};

void run_mount(Context& context) {
  static const std::map<std::string, void (MountPoint::*)()> steps{
      {"absent", &MountPoint::make_absent},
      {"absent_from_fstab", &MountPoint::make_absent_from_fstab},
      {"ephemeral", &MountPoint::make_ephemeral},
      {"mounted", &MountPoint::make_mounted},
      {"present", &MountPoint::make_present},
      {"remounted", &MountPoint::make_remounted},
      {"unmounted", &MountPoint::make_unmounted}};
  MountPoint point(context);
  (point.*steps.at(context.args.text("state")))();
  point.describe();
}

}  // namespace

Module mount_module() {
  using enum OptionType;
  std::vector<Option> options{
      {.name = "path", .type = path, .required = true, .aliases = {"name"}},
      {.name = "state",
       .required = true,
       .choices = {"absent", "absent_from_fstab", "mounted", "present", "unmounted", "remounted",
                   "ephemeral"}},
      {.name = "src", .type = path},
      {.name = "fstype"},
      {.name = "opts"},
      {.name = "opts_no_log", .type = flag, .fallback = false, .needs_python = true},
      {.name = "dump", .fallback = "0"},
      {.name = "passno", .fallback = "0"},
      {.name = "boot", .type = flag, .fallback = true},
      {.name = "fstab"},
      {.name = "backup", .type = flag}};
  return {.spec = {.options = std::move(options)}, .run = run_mount, .collection = "ansible.posix"};
}

}  // namespace drover::modules
