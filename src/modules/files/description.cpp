#include "modules/files/description.hpp"

#include "base/text.hpp"
#include "modules/files/inode.hpp"
#include "modules/files/modes.hpp"
#include "modules/system/local_time.hpp"

namespace drover::modules {
namespace {

std::string state_in(const FileStatus& status) {
  if (S_ISLNK(status.st_mode)) return "link";
  if (S_ISDIR(status.st_mode)) return "directory";
  return status.st_nlink > 1 ? "hard" : "file";
}

std::string name_or_id(const std::optional<Account>& account, unsigned id) {
  return account ? account->name : std::to_string(id);
}

}  // namespace

std::string state_of(const std::string& path) {
  if (const std::optional<FileStatus> status = own_status(path)) return state_in(*status);
  if (errno == ENOENT || errno == ENOTDIR) return "absent";
  throw errno_error("look at " + path);
}

data::Dict summarise_file(const std::string& path, Accounts& accounts) {
  const std::optional<FileStatus> status = own_status(path);
  if (!status || (S_ISLNK(status->st_mode) && !path_exists(path))) return {};
  data::Dict summary{{"uid", status->st_uid},
                     {"gid", status->st_gid},
                     {"owner", name_or_id(accounts.user(status->st_uid), status->st_uid)},
                     {"group", name_or_id(accounts.group(status->st_gid), status->st_gid)},
                     {"mode", format_mode(status->st_mode)},
                     {"state", state_in(*status)},
                     {"size", status->st_size}};
  if (const auto label = selinux_label(path); !label.empty()) {
    summary.set("secontext", join(label, ":"));
  }
  return summary;
}

data::Dict describe_status(const FileStatus& status, Accounts& accounts) {
  const mode_t mode = status.st_mode;
  const auto has = [&](mode_t bit) { return (mode & bit) != 0; };
  data::Dict fields{
      {"mode", fmt::format("{:04o}", mode & permission_bits)},
      {"isdir", S_ISDIR(mode)},
      {"ischr", S_ISCHR(mode)},
      {"isblk", S_ISBLK(mode)},
      {"isreg", S_ISREG(mode)},
      {"isfifo", S_ISFIFO(mode)},
      {"islnk", S_ISLNK(mode)},
      {"issock", S_ISSOCK(mode)},
      {"uid", status.st_uid},
      {"gid", status.st_gid},
      {"size", status.st_size},
      {"inode", status.st_ino},
      {"dev", status.st_dev},
      {"nlink", status.st_nlink},
      {"atime", in_seconds(status.st_atim)},
      {"mtime", in_seconds(status.st_mtim)},
      {"ctime", in_seconds(status.st_ctim)},
      {"wusr", has(S_IWUSR)},
      {"rusr", has(S_IRUSR)},
      {"xusr", has(S_IXUSR)},
      {"wgrp", has(S_IWGRP)},
      {"rgrp", has(S_IRGRP)},
      {"xgrp", has(S_IXGRP)},
      {"woth", has(S_IWOTH)},
      {"roth", has(S_IROTH)},
      {"xoth", has(S_IXOTH)},
      {"isuid", has(S_ISUID)},
      {"isgid", has(S_ISGID)},
  };
  if (const auto user = accounts.user(status.st_uid)) fields.set("pw_name", user->name);
  if (const auto group = accounts.group(status.st_gid)) fields.set("gr_name", group->name);
  return fields;
}

}  // namespace drover::modules
