#include "modules/transfer/unpack_rules.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "data/python.hpp"
#include "modules/files/modes.hpp"

namespace drover::modules {
namespace {

std::vector<std::string> parts_of_member(const std::string& name) {
  std::vector<std::string> parts = split(name, '/');
  std::erase(parts, "");
  return parts;
}

std::string without_last_slashes(const std::string& name) {
  return name.substr(0, name.find_last_not_of('/') + 1);
}

}  // namespace

std::optional<TarFlags> read_tar_flags(const std::vector<std::string>& words) {
  TarFlags flags;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const std::string name = word.substr(0, word.find('='));
    if (name.starts_with("--str") && std::string_view("--strip-components").starts_with(name)) {
      const bool is_apart = name == word;
      if (is_apart && ++at == words.size()) return std::nullopt;
      const auto count = parse_integer(is_apart ? words[at] : word.substr(name.size() + 1));
      if (!count || *count < 0) return std::nullopt;
      flags.stripped_components = *count;
    } else if (word == "--no-same-owner") {
      flags.restores_owners = false;
    } else {
      return std::nullopt;
    }
  }
  return flags;
}

std::optional<std::string> path_of_member(const std::string& name,
                                          std::size_t stripped_components) {
  std::vector<std::string> parts = parts_of_member(name);
  if (std::ranges::count(parts, "..") > 0) {
    throw Error(ErrorKind::refused, "the archive's name {} has '..', which could leave dest",
                data::to_repr(name));
  }
  if (parts.size() <= stripped_components) return std::nullopt;
  parts.erase(parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(stripped_components));
  std::erase(parts, ".");
  return join(parts, "/");
}

UnpackRules::UnpackRules(Context& context, ArchiveKind kind, TarFlags flags)
    : context_(context),
      is_zip_(kind == ArchiveKind::zip),
      flags_(flags),
      include_(context.args.texts("include")),
      exclude_(context.args.texts("exclude")),
      is_root_(geteuid() == 0),
      umask_(current_umask()) {}

bool UnpackRules::keeps_as_newer(const WantedMember& member,
                                 const std::optional<FileStatus>& present) const {
  return context_.args.flag("keep_newer") && present && !S_ISDIR(present->st_mode) &&
         present->st_mtime > member.time;
}

bool UnpackRules::is_included_by(const std::string& pattern, const std::string& name) const {
  if (is_zip_) return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  return (name + "/").starts_with(without_last_slashes(pattern) + "/");
}

bool UnpackRules::is_excluded_by(const std::string& pattern, const std::string& name) const {
  if (is_zip_) return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  // To tar, a pattern may start after any slash, and a folder takes all that is in it along.
  const std::string bare = without_last_slashes(name);
  const std::string glob = without_last_slashes(pattern);
  for (std::size_t at = 0; at < bare.size(); ++at) {
    const bool starts_part = at == 0 || bare[at - 1] == '/';
    if (starts_part && fnmatch(glob.c_str(), &bare[at], FNM_LEADING_DIR) == 0) return true;
  }
  return false;
}

bool UnpackRules::selects(const ArchiveMember& member) const {
  const auto includes = [&](const auto& pattern) { return is_included_by(pattern, member.name); };
  const auto excludes = [&](const auto& pattern) { return is_excluded_by(pattern, member.name); };
  return (include_.empty() || std::ranges::any_of(include_, includes)) &&
         std::ranges::none_of(exclude_, excludes);
}

void UnpackRules::require_included(const std::vector<ArchiveMember>& members) const {
  for (const std::string& pattern : include_) {
    const auto is_match = [&](const auto& member) { return is_included_by(pattern, member.name); };
    if (std::ranges::any_of(members, is_match)) continue;
    throw Error(ErrorKind::not_found, "{}: Not found in archive", pattern)
        .with_hint("include takes whole names, as list_files shows them");
  }
}

std::string UnpackRules::listed_name(const ArchiveMember& member) const {
  const std::vector<std::string> parts = parts_of_member(member.name);
  if (parts.size() <= flags_.stripped_components) return "";
  return join(std::span(parts).subspan(flags_.stripped_components), "/") +
         (member.is_folder() ? "/" : "");
}

mode_t UnpackRules::permissions_of(const ArchiveMember& member) const {
  const mode_t plain = member.mode & ACCESSPERMS;
  if (!is_zip_) return is_root_ ? member.mode & permission_bits : plain & ~umask_;
  // libarchive makes these up for a zip that has no modes, such as one from Windows or Java.
  const bool is_made_up =
      plain == (member.is_folder() ? 0775 : 0664) && member.user_id == 0 && member.group_id == 0;
  return is_made_up ? plain & ~umask_ : plain;
}

std::optional<WantedMember> UnpackRules::wanted(const ArchiveMember& member) const {
  if (!selects(member)) return std::nullopt;
  const std::optional<std::string> path = path_of_member(member.name, flags_.stripped_components);
  if (!path) return std::nullopt;
  if (path->empty() && !member.is_folder()) {
    throw Error(ErrorKind::refused, "the archive's {} would replace dest itself",
                data::to_repr(member.name));
  }
  WantedMember wanted{member, *path};
  wanted.mode = (member.mode & S_IFMT) | permissions_of(member);
  if (!member.hard_link.empty()) {
    wanted.hard_link = path_of_member(member.hard_link, flags_.stripped_components).value_or("");
    if (wanted.hard_link.empty()) {
      throw Error(ErrorKind::refused, "{} is a hard link to {}, which is not unpacked", member.name,
                  member.hard_link);
    }
    // So tar stores a file that it was given twice.
    if (wanted.hard_link == wanted.path) return std::nullopt;
  }

  wanted.has_owner = is_root_ && !is_zip_ && flags_.restores_owners;
  if (!wanted.has_owner) return wanted;
  // As for tar, a name that this host knows counts more than the number.
  if (const auto user = member.user.empty() ? std::nullopt : context_.accounts.user(member.user)) {
    wanted.user_id = user->id;
  }
  if (const auto group =
          member.group.empty() ? std::nullopt : context_.accounts.group(member.group)) {
    wanted.group_id = group->id;
  }
  return wanted;
}

}  // namespace drover::modules
