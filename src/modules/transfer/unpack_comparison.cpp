#include "modules/transfer/unpack_comparison.hpp"

#include <unistd.h>

#include "modules/files/modes.hpp"
#include "modules/transfer/destination.hpp"

namespace drover::modules {
namespace {

class MemberComparison {
 public:
  MemberComparison(const Arguments& args, const UnpackRules& rules)
      : args_(args), rules_(rules), destination_(args.text("dest")) {}

  /// Such as ">f.st....??". None if nothing differs.
  std::optional<std::string> changes_of(const WantedMember& member) {
    // A link to a folder stands for that folder, as /lib does for /usr/lib.
    const std::string place = destination_.place_of(member.path);
    const bool is_linked_folder =
        member.is_folder() && is_link(place) && is_folder(destination_.folder_at(member.path));
    const std::optional<FileStatus> present = own_status(place);
    if (is_linked_folder || rules_.keeps_as_newer(member, present)) return std::nullopt;

    const char type = type_letter(member);
    if (!present || !is_same_thing(member, place, *present))
      return fmt::format(">{}++++++.??", type);
    if (!member.hard_link.empty() || (member.is_folder() && rules_.is_zip())) return std::nullopt;

    std::string marks = "......";
    if (member.is_file()) {
      const bool has_size = present->st_size == member.size;
      if (!has_size || !is_readable(place) ||
          checksum_of(content_of_file(place)) != member.checksum) {
        marks[0] = 'c';
      }
      if (!has_size) marks[1] = 's';
      if (present->st_mtime != member.time) marks[2] = 't';
    }
    if (!S_ISLNK(member.mode)) mark_attributes(member, *present, marks);
    if (marks == "......") return std::nullopt;
    return fmt::format(".{}{}.??", type, marks);
  }

 private:
  static char type_letter(const WantedMember& member) {
    if (member.is_folder()) return 'd';
    return S_ISLNK(member.mode) ? 'L' : 'f';
  }

  bool is_same_thing(const WantedMember& member, const std::string& place,
                     const FileStatus& present) {
    if (!member.hard_link.empty()) {
      const auto first = own_status(destination_.place_of(member.hard_link));
      return first && first->st_dev == present.st_dev && first->st_ino == present.st_ino;
    }
    if ((present.st_mode & S_IFMT) != (member.mode & S_IFMT)) return false;
    if (S_ISCHR(member.mode) || S_ISBLK(member.mode)) return present.st_rdev == member.device;
    return !S_ISLNK(member.mode) || link_target(place) == member.link;
  }

  void mark_attributes(const WantedMember& member, const FileStatus& present,
                       std::string& marks) const {
    const bool sets_owner = !args_.text("owner").empty();
    const bool sets_group = !args_.text("group").empty();
    // A new owner clears the set-id bits, and a folder may have inherited one.
    const bool compares_all_bits = member.has_owner && !sets_owner && !sets_group;
    const mode_t bits = compares_all_bits ? permission_bits : ACCESSPERMS;
    if (!args_.has("mode") && (present.st_mode & bits) != (member.mode & bits)) marks[3] = 'p';
    if (member.is_folder()) return;
    const bool compares_owner = member.has_owner || (rules_.is_zip() && geteuid() == 0);
    const uid_t owner = member.has_owner ? member.user_id : 0;
    if (compares_owner && !sets_owner && present.st_uid != owner) marks[4] = 'o';
    if (member.has_owner && !sets_group && present.st_gid != member.group_id) marks[5] = 'g';
  }

  const Arguments& args_;
  const UnpackRules& rules_;
  UnpackDestination destination_;
};

}  // namespace

std::string differences_from_archive(const Arguments& args, const UnpackRules& rules,
                                     const std::vector<ArchiveMember>& members) {
  // Of members with the same path, the last one stays.
  std::vector<WantedMember> wanted;
  std::map<std::string, std::size_t> last_with_path;
  for (const ArchiveMember& member : members) {
    if (std::optional<WantedMember> one = rules.wanted(member)) {
      last_with_path[one->path] = wanted.size();
      wanted.push_back(std::move(*one));
    }
  }
  MemberComparison comparison(args, rules);
  std::string lines;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const WantedMember& member = wanted[index];
    if (last_with_path[member.path] != index) continue;
    if (const auto changes = comparison.changes_of(member)) {
      lines += fmt::format("{} {}\n", *changes, rules.listed_name(member));
    }
  }
  return lines;
}

}  // namespace drover::modules
