#pragma once

#include <sys/stat.h>

#include "base/files.hpp"
#include "modules/files/checksum.hpp"

namespace drover::modules {

enum class ArchiveKind { tar, gzipped_tar, zip };

struct ArchiveMember {
  std::string name;       ///< As the archive has it, so not to be trusted.
  mode_t mode = 0;        ///< With the bits of its type, unless it is a hard link.
  std::string link;       ///< A symbolic link's target.
  std::string hard_link;  ///< The earlier member of which this is another name.
  std::string user;
  std::string group;
  uid_t user_id = 0;
  gid_t group_id = 0;
  std::int64_t time = 0;
  std::int64_t size = 0;
  dev_t device = 0;
  std::string checksum;  ///< Of a file in a listing.

  bool is_file() const { return S_ISREG(mode) && hard_link.empty(); }
  bool is_folder() const { return S_ISDIR(mode) && hard_link.empty(); }
  bool operator==(const ArchiveMember&) const = default;
};

/// The content can be gone through once, and only during the visit.
using MemberVisitor = std::function<void(const ArchiveMember&, const Content&)>;
using ArchiveReader = ArchiveKind (*)(const Descriptor&, const MemberVisitor&);

/// Only `drover-agent` has one to give.
void use_archive_reader(ArchiveReader reader);

/// From its start. Throws `invalid` for what is damaged or no archive, and `not_supported` for
/// names that this host cannot decode.
ArchiveKind read_archive(const Descriptor& file, const MemberVisitor& visit);

/// All that it takes to see whether an archive is unpacked. It is far smaller than the archive.
struct ArchiveListing {
  ArchiveKind kind = ArchiveKind::tar;
  std::vector<ArchiveMember> members;
};

ArchiveListing list_archive(const Descriptor& file, ArchiveReader reader = read_archive);

std::string pack_listing(const ArchiveListing& listing);
ArchiveListing unpack_listing(std::string_view packed);

}  // namespace drover::modules
