#include "modules/transfer/unpacking.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <ranges>

#include "modules/files/modes.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/destination.hpp"

namespace drover::modules {
namespace {

std::array<timespec, 2> times_of_member(const WantedMember& member) {
  return {timespec{.tv_nsec = UTIME_NOW}, timespec{.tv_sec = member.time}};
}

void check_unpacking(int status, const std::string& place) {
  if (status < 0) throw errno_error("unpack " + place);
}

/// A member under a passing name, which is removed unless it has been renamed.
class DraftMember {
 public:
  DraftMember(const UnpackDestination& destination, const std::string& place)
      : folder_(destination.open_folder(folder_of(place))), place_(place) {
    unlinkat(folder(), name(), 0);
    const HeldSignals held;
    note_unfinished_file(join_path(folder_of(place), name_));
  }
  DraftMember(const DraftMember&) = delete;
  DraftMember& operator=(const DraftMember&) = delete;
  ~DraftMember() {
    unlinkat(folder(), name(), 0);
    const HeldSignals held;
    note_unfinished_file("");
  }

  int folder() const { return folder_.get(); }
  const char* name() const { return name_.c_str(); }

  void put_in_place() const {
    const std::string last = base_name(place_);
    int status = renameat(folder(), name(), folder(), last.c_str());
    // An empty folder gives way.
    if (status != 0 && errno == EISDIR && unlinkat(folder(), last.c_str(), AT_REMOVEDIR) == 0) {
      status = renameat(folder(), name(), folder(), last.c_str());
    }
    check_unpacking(status, place_);
  }

 private:
  Descriptor folder_;
  std::string place_;
  std::string name_ = fmt::format(".drover-{}", getpid());
};

class Unpacker {
 public:
  Unpacker(const UnpackRules& rules, const std::string& dest) : rules_(rules), destination_(dest) {}

  void add(const WantedMember& member, const Content& content) {
    const std::string place = destination_.place_of(member.path);
    const std::optional<FileStatus> present = own_status(place);
    if (rules_.keeps_as_newer(member, present)) return;
    if (member.is_folder()) return add_folder(member, place, present);

    const DraftMember draft(destination_, place);
    if (!member.hard_link.empty()) {
      const std::string first = destination_.place_of(member.hard_link);
      const Descriptor folder = destination_.open_folder(folder_of(first));
      if (linkat(folder.get(), base_name(first).c_str(), draft.folder(), draft.name(), 0) != 0) {
        throw errno_error(fmt::format("link {} to {}", place, first));
      }
    } else if (member.is_file()) {
      const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
      Descriptor file(openat(draft.folder(), draft.name(), flags, S_IRUSR | S_IWUSR));
      check_unpacking(file.get(), place);
      content([&](std::string_view piece) { write_all(file.get(), piece); });
      set_metadata(file, member, place);
      // A network file system reports a full disk only now.
      check_unpacking(close(file.release()), place);
    } else {
      make_node(draft, member, place);
    }
    draft.put_in_place();
  }

  /// Last, since a folder's mode may forbid writing in it, and writing changes its time.
  void finish_folders() {
    for (auto& [place, member] : std::views::reverse(folders_)) {
      const std::optional<FileStatus> present = own_status(place);
      if (!present || !S_ISDIR(present->st_mode)) continue;  // A later member has replaced it.
      if (!member.has_owner) member.mode |= present->st_mode & S_ISGID;
      set_metadata(open_for_metadata(place), member, place);
    }
  }

 private:
  void add_folder(const WantedMember& member, const std::string& place,
                  const std::optional<FileStatus>& present) {
    if (present && S_ISDIR(present->st_mode)) {
      if (rules_.is_zip()) return;  // unzip leaves a folder that is there as it is.
      if (access(place.c_str(), W_OK | X_OK) != 0) {
        check_unpacking(fchmod(open_for_metadata(place).get(), present->st_mode | S_IRWXU), place);
      }
    } else if (present && is_folder(destination_.folder_at(member.path))) {
      return;
    } else {
      const Descriptor parent = destination_.open_folder(folder_of(place));
      const std::string name = base_name(place);
      if (present) check_unpacking(unlinkat(parent.get(), name.c_str(), 0), place);
      check_unpacking(mkdirat(parent.get(), name.c_str(), (member.mode & 0755) | S_IRWXU), place);
    }
    folders_.insert_or_assign(place, member);
  }

  Descriptor open_for_metadata(const std::string& folder) const {
    Descriptor opened(openat(destination_.open_folder(folder).get(), ".", O_RDONLY | O_CLOEXEC));
    check_unpacking(opened.get(), folder);
    return opened;
  }

  static void set_metadata(const Descriptor& file, const WantedMember& member,
                           const std::string& place) {
    if (member.has_owner)
      check_unpacking(fchown(file.get(), member.user_id, member.group_id), place);
    check_unpacking(fchmod(file.get(), member.mode & permission_bits), place);
    check_unpacking(futimens(file.get(), times_of_member(member).data()), place);
  }

  /// A symbolic link, a pipe or a device.
  static void make_node(const DraftMember& draft, const WantedMember& member,
                        const std::string& place) {
    const int folder = draft.folder();
    if (S_ISLNK(member.mode)) {
      check_unpacking(symlinkat(member.link.c_str(), folder, draft.name()), place);
    } else {
      // It is born with its mode, since chmod would follow a link that had taken its place.
      const mode_t usual_mask = umask(0);
      const int status = mknodat(folder, draft.name(), member.mode, member.device);
      umask(usual_mask);
      check_unpacking(status, place);
    }
    if (member.has_owner) {
      check_unpacking(
          fchownat(folder, draft.name(), member.user_id, member.group_id, AT_SYMLINK_NOFOLLOW),
          place);
    }
    utimensat(folder, draft.name(), times_of_member(member).data(), AT_SYMLINK_NOFOLLOW);
  }

  const UnpackRules& rules_;
  UnpackDestination destination_;
  std::map<std::string, WantedMember> folders_;  ///< By their places, so parents come first.
};

}  // namespace

void unpack_archive(const Descriptor& archive, const UnpackRules& rules, const std::string& dest) {
  Unpacker unpacker(rules, dest);
  read_archive(archive, [&](const ArchiveMember& member, const Content& content) {
    if (const auto wanted = rules.wanted(member)) unpacker.add(*wanted, content);
  });
  unpacker.finish_folders();
}

}  // namespace drover::modules
