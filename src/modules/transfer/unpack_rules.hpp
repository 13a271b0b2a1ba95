#pragma once

#include "modules/module.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/archive.hpp"

namespace drover::modules {

/// What drover knows of tar's flags in `extra_opts`.
struct TarFlags {
  std::size_t stripped_components = 0;
  bool restores_owners = true;
};

/// None if there is any other flag.
std::optional<TarFlags> read_tar_flags(const std::vector<std::string>& words);

/// A member's name as a path inside the destination: relative, and with no "." or empty part, so
/// that the destination itself is "". None if stripping leaves nothing. Throws `refused` for "..".
std::optional<std::string> path_of_member(const std::string& name, std::size_t stripped_components);

/// A member as it is to be on the disk. Its `hard_link` is a path like its own.
struct WantedMember : ArchiveMember {
  std::string path;
  bool has_owner = false;  ///< Whether the two ids are to be set.
};

/// What `tar` and `unzip` would make of each member, given a call's options.
class UnpackRules {
 public:
  UnpackRules(Context& context, ArchiveKind kind, TarFlags flags);

  bool is_zip() const { return is_zip_; }

  /// Whether what is in the member's place stays, by `keep_newer`.
  bool keeps_as_newer(const WantedMember& member, const std::optional<FileStatus>& present) const;

  /// By `include` and `exclude`.
  bool selects(const ArchiveMember& member) const;

  /// Throws `not_found` unless each name in `include` selects some member.
  void require_included(const std::vector<ArchiveMember>& members) const;

  /// For the result's `files`.
  std::string listed_name(const ArchiveMember& member) const;

  /// None if the member is left out.
  std::optional<WantedMember> wanted(const ArchiveMember& member) const;

 private:
  bool is_included_by(const std::string& pattern, const std::string& name) const;
  bool is_excluded_by(const std::string& pattern, const std::string& name) const;
  mode_t permissions_of(const ArchiveMember& member) const;

  Context& context_;
  bool is_zip_;
  TarFlags flags_;
  std::vector<std::string> include_;
  std::vector<std::string> exclude_;
  bool is_root_;
  mode_t umask_;
};

}  // namespace drover::modules
