// Only libarchive's zip format and memory streams are used. Its disk reader and writer look up
// user names, which crashes the static agent.

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/utf8_locale.hpp"
#include "charm/contents.hpp"

namespace drover::charm {
namespace {

using ZipHandle = std::unique_ptr<archive, decltype(&archive_free)>;

void check_zip(archive* zip, la_ssize_t status) {
  if (status >= ARCHIVE_OK) return;
  const char* reason = archive_error_string(zip);
  throw Error(ErrorKind::invalid, "the charm is not a sound zip file: {}",
              reason == nullptr ? "it is damaged" : reason);
}

std::string read_entry_data(archive* zip, std::size_t declared_size) {
  // One byte more shows an entry that is larger than it says, and has the checksum compared.
  std::string data(declared_size + 1, '\0');
  const la_ssize_t size = archive_read_data(zip, data.data(), data.size());
  check_zip(zip, size);
  if (static_cast<std::size_t>(size) != declared_size) {
    throw Error(ErrorKind::invalid, "the charm is not a sound zip file: an entry's size is wrong");
  }
  data.pop_back();
  return data;
}

Member read_entry(archive* zip, archive_entry* entry, const std::string& path) {
  switch (archive_entry_filetype(entry)) {
    case AE_IFDIR:
      return {.kind = Member::Kind::folder};
    case AE_IFLNK: {
      const char* target = archive_entry_symlink(entry);
      return {.kind = Member::Kind::link, .data = target == nullptr ? "" : target};
    }
    case AE_IFREG:
      return {.executable = (archive_entry_perm(entry) & S_IXUSR) != 0,
              .data = read_entry_data(zip, archive_entry_size(entry))};
    default:
      throw Error(ErrorKind::invalid, "the charm's '{}' is not a file, a folder or a link", path);
  }
}

void write_entry(archive* zip, const std::string& path, const Member& member) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_entry_set_pathname(entry.get(), path.c_str());
  switch (member.kind) {
    case Member::Kind::folder:
      archive_entry_set_mode(entry.get(), AE_IFDIR | 0755);
      break;
    case Member::Kind::link:
      archive_entry_set_mode(entry.get(), AE_IFLNK | 0777);
      archive_entry_set_symlink(entry.get(), member.data.c_str());
      break;
    case Member::Kind::file:
      archive_entry_set_mode(entry.get(), AE_IFREG | (member.executable ? 0755 : 0644));
      archive_entry_set_size(entry.get(), static_cast<la_int64_t>(member.data.size()));
      break;
  }
  check_zip(zip, archive_write_header(zip, entry.get()));
  if (member.kind != Member::Kind::file) return;
  check_zip(zip, archive_write_data(zip, member.data.data(), member.data.size()));
}

la_ssize_t append_to_string(archive* /*zip*/, void* bytes, const void* more, std::size_t size) {
  static_cast<std::string*>(bytes)->append(static_cast<const char*>(more), size);
  return static_cast<la_ssize_t>(size);
}

}  // namespace

Contents read_zip(std::string_view bytes) {
  const Utf8Locale names;
  const ZipHandle handle(archive_read_new(), archive_free);
  archive* zip = handle.get();
  // Modes and links are only in the directory at the end, which the streaming reader never sees.
  check_zip(zip, archive_read_support_format_zip_seekable(zip));
  check_zip(zip, archive_read_open_memory(zip, bytes.data(), bytes.size()));

  Contents contents;
  std::size_t members = 0;
  std::size_t unpacked = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip, &entry)) != ARCHIVE_EOF;) {
    check_zip(zip, status);
    const char* name = archive_entry_pathname(entry);
    const std::string path = member_path(name == nullptr ? "" : name);
    unpacked += std::min<std::size_t>(archive_entry_size(entry), most_unpacked_bytes + 1);
    check_size(++members, unpacked, most_unpacked_bytes);

    Member member = read_entry(zip, entry, path);
    if (path.empty() && member.kind == Member::Kind::folder) continue;
    if (member.kind == Member::Kind::link) unpacked += member.data.size();
    if (path.empty()) throw Error(ErrorKind::invalid, "a file in the charm has no name");
    if (!contents.emplace(path, std::move(member)).second) {
      throw Error(ErrorKind::invalid, "the charm has '{}' twice", path);
    }
  }
  check_confined(contents);
  return contents;
}

std::string write_zip(const Contents& contents) {
  std::string bytes;
  const ZipHandle handle(archive_write_new(), archive_free);
  archive* zip = handle.get();
  check_zip(zip, archive_write_set_format_zip(zip));
  // Compressed bytes would differ from one zlib to the next, and the charm's id with them.
  check_zip(zip, archive_write_zip_set_compression_store(zip));
  check_zip(zip, archive_write_set_bytes_per_block(zip, 0));
  check_zip(zip, archive_write_open(zip, &bytes, nullptr, append_to_string, nullptr));
  for (const auto& [path, member] : contents) write_entry(zip, path, member);
  check_zip(zip, archive_write_close(zip));
  return bytes;
}

}  // namespace drover::charm
