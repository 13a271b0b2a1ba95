#include "modules/transfer/archive.hpp"

#include "data/packing.hpp"

namespace drover::modules {
namespace {

ArchiveReader archive_reader_in_use = nullptr;

}  // namespace

void use_archive_reader(ArchiveReader reader) {
  archive_reader_in_use = reader;
}

ArchiveKind read_archive(const Descriptor& file, const MemberVisitor& visit) {
  if (archive_reader_in_use == nullptr) {
    throw Error(ErrorKind::internal,
                "this call reads an archive, but was not sent to drover-agent");
  }
  return archive_reader_in_use(file, visit);
}

ArchiveListing list_archive(const Descriptor& file, ArchiveReader reader) {
  ArchiveListing listing;
  listing.kind = reader(file, [&](const ArchiveMember& member, const Content& content) {
    listing.members.push_back(member);
    if (member.is_file()) listing.members.back().checksum = checksum_of(content);
  });
  return listing;
}

std::string pack_listing(const ArchiveListing& listing) {
  data::List members;
  for (const ArchiveMember& member : listing.members) {
    members.emplace_back(data::List{member.name, member.mode, member.link, member.hard_link,
                                    member.user, member.group, member.user_id, member.group_id,
                                    member.time, member.size, member.device, member.checksum});
  }
  return data::pack(data::List{static_cast<int>(listing.kind), std::move(members)});
}

ArchiveListing unpack_listing(std::string_view packed) {
  const data::Value whole = data::unpack(packed);
  ArchiveListing listing{.kind = static_cast<ArchiveKind>(whole.as_list().at(0).as_int())};
  for (const data::Value& member : whole.as_list().at(1).as_list()) {
    const data::List& fields = member.as_list();
    listing.members.push_back({.name = fields.at(0).as_string(),
                               .mode = static_cast<mode_t>(fields.at(1).as_int()),
                               .link = fields.at(2).as_string(),
                               .hard_link = fields.at(3).as_string(),
                               .user = fields.at(4).as_string(),
                               .group = fields.at(5).as_string(),
                               .user_id = static_cast<uid_t>(fields.at(6).as_int()),
                               .group_id = static_cast<gid_t>(fields.at(7).as_int()),
                               .time = fields.at(8).as_int(),
                               .size = fields.at(9).as_int(),
                               .device = static_cast<dev_t>(fields.at(10).as_int()),
                               .checksum = fields.at(11).as_string()});
  }
  return listing;
}

}  // namespace drover::modules
