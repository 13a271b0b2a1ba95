#include "modules/files/inode.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {
namespace {

struct InodeFlag {
  char letter;
  unsigned bit;
  std::string_view name;  ///< Ansible's, if it has one.
  bool is_settable = true;
};

// In the order of lsattr(1).
constexpr std::array<InodeFlag, 21> inode_flag_table{{
    {'s', FS_SECRM_FL, "zero"},
    {'u', FS_UNRM_FL, "undelete"},
    {'S', FS_SYNC_FL, "synchronous"},
    {'D', FS_DIRSYNC_FL, "dirsync"},
    {'i', FS_IMMUTABLE_FL, "immutable"},
    {'a', FS_APPEND_FL, "append"},
    {'d', FS_NODUMP_FL, "nodump"},
    {'A', FS_NOATIME_FL, "noatime"},
    {'c', FS_COMPR_FL, "compressed"},
    {'E', FS_ENCRYPT_FL, "encrypted", false},
    {'j', FS_JOURNAL_DATA_FL, "journaled"},
    {'I', FS_INDEX_FL, "indexed", false},
    {'t', FS_NOTAIL_FL, "notail"},
    {'T', FS_TOPDIR_FL, "blockroot"},
    {'e', FS_EXTENT_FL, "extents", false},
    {'C', FS_NOCOW_FL, "nocow"},
    {'x', FS_DAX_FL, ""},
    {'F', FS_CASEFOLD_FL, ""},
    {'N', FS_INLINE_DATA_FL, "inline", false},
    {'P', FS_PROJINHERIT_FL, ""},
    {'m', FS_NOCOMP_FL, ""},
}};

constexpr const char* label_attribute = "security.selinux";

/// Opening a device or a pipe could have effects, so those give nothing.
Descriptor open_inode(const std::string& path) {
  const std::optional<FileStatus> status = own_status(path);
  errno = ENOTSUP;
  if (!status || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return {};
  return Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
}

std::optional<unsigned> ask_inode(const std::string& path, unsigned long request) {
  const Descriptor file = open_inode(path);
  unsigned long answer = 0;
  if (!file || ioctl(file.get(), request, &answer) != 0) return std::nullopt;
  return static_cast<unsigned>(answer);
}

std::optional<std::string> extended_attribute(const std::string& path, const char* name) {
  const ssize_t size = lgetxattr(path.c_str(), name, nullptr, 0);
  if (size < 0) return std::nullopt;
  std::string value(size, '\0');
  if (lgetxattr(path.c_str(), name, value.data(), value.size()) != size) return std::nullopt;
  return value;
}

std::vector<std::string> label_parts(const std::string& label) {
  constexpr std::ptrdiff_t level = 3;
  std::vector<std::string> parts = split(trim(label.substr(0, label.find('\0'))), ':');
  if (std::ssize(parts) < level) return {};
  if (std::ssize(parts) > level) {
    // The level has colons of its own.
    parts[level] = join(std::vector(parts.begin() + level, parts.end()), ":");
    parts.resize(level + 1);
  }
  return parts;
}

}  // namespace

std::optional<unsigned> inode_flags(const std::string& path) {
  return ask_inode(path, FS_IOC_GETFLAGS);
}

std::optional<unsigned> inode_generation(const std::string& path) {
  return ask_inode(path, FS_IOC_GETVERSION);
}

bool set_inode_flags(const std::string& path, unsigned flags) {
  const Descriptor file = open_inode(path);
  unsigned long wanted = flags;
  return file && ioctl(file.get(), FS_IOC_SETFLAGS, &wanted) == 0;
}

unsigned changed_flags(unsigned flags, std::string_view change) {
  char sign = '=';
  if (change.find_first_of("+-=") == 0) {
    sign = change.front();
    change.remove_prefix(1);
  }
  for (const InodeFlag& flag : inode_flag_table) {
    if (sign == '=' && flag.is_settable) flags &= ~flag.bit;
  }
  for (const char letter : change) {
    const auto* flag = std::ranges::find(inode_flag_table, letter, &InodeFlag::letter);
    if (flag == inode_flag_table.end()) {
      throw Error(ErrorKind::invalid, "attributes: chattr has no flag '{}'", letter);
    }
    if (flag->is_settable) flags = sign == '-' ? flags & ~flag->bit : flags | flag->bit;
  }
  return flags;
}

std::string flag_letters(unsigned flags) {
  std::string letters;
  for (const InodeFlag& flag : inode_flag_table) {
    if ((flags & flag.bit) != 0) letters += flag.letter;
  }
  return letters;
}

std::vector<std::string> flag_names(unsigned flags) {
  std::vector<std::string> names;
  for (const InodeFlag& flag : inode_flag_table) {
    if ((flags & flag.bit) != 0 && !flag.name.empty()) names.emplace_back(flag.name);
  }
  return names;
}

void copy_extended_attributes(const std::string& from, const std::string& to) {
  // The new file may have inherited an access list that the old one did not have.
  lremovexattr(to.c_str(), "system.posix_acl_access");
  std::string names(std::max<ssize_t>(llistxattr(from.c_str(), nullptr, 0), 0), '\0');
  if (names.empty() || llistxattr(from.c_str(), names.data(), names.size()) <= 0) return;
  for (const std::string& name : split(names, '\0')) {
    // These two vouch for the old content.
    if (name.empty() || name == "security.ima" || name == "security.evm") continue;
    if (const std::optional<std::string> value = extended_attribute(from, name.c_str())) {
      lsetxattr(to.c_str(), name.c_str(), value->data(), value->size(), 0);
    }
  }
}

bool selinux_is_enabled() {
  return path_exists("/sys/fs/selinux/enforce");
}

std::vector<std::string> selinux_label(const std::string& path) {
  if (!selinux_is_enabled()) return {};
  return label_parts(extended_attribute(path, label_attribute).value_or(""));
}

std::vector<std::string> default_selinux_label(const std::string& path) {
  const std::string program = find_program("matchpathcon").value_or("/usr/sbin/matchpathcon");
  return label_parts(ask_program({program, "-n", real_path(path)}).value_or(""));
}

void set_selinux_label(const std::string& path, const std::vector<std::string>& label) {
  const std::string text = join(label, ":");
  if (lsetxattr(path.c_str(), label_attribute, text.c_str(), text.size() + 1, 0) != 0) {
    throw errno_error(fmt::format("give {} the SELinux context {}", path, text));
  }
}

}  // namespace drover::modules
