#include "modules/transfer/agent/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "base/utf8_locale.hpp"

namespace drover::modules {
namespace {

constexpr unsigned archive_block_size = 64 * 1024;

/// libarchive's own filter for gzip does not compare its checksum.
class GzipSource {
 public:
  explicit GzipSource(const Descriptor& file) : file_(gzdopen(dup(file.get()), "r"), gzclose) {
    if (!file_) throw errno_error("read the archive");
    gzbuffer(file_.get(), archive_block_size);
  }

  static la_ssize_t read(archive* reader, void* self, const void** block) {
    GzipSource& source = *static_cast<GzipSource*>(self);
    *block = source.block_.data();
    const int count = source.next_block();
    if (count < 0) archive_set_error(reader, EILSEQ, "its gzip is damaged or cut short");
    return count;
  }

  /// The checksum comes after the tar's end.
  void finish() {
    int count = 1;
    while (count > 0) count = next_block();
    if (count < 0) throw Error(ErrorKind::invalid, "its gzip is damaged or cut short");
  }

 private:
  int next_block() {
    const int count = gzread(file_.get(), block_.data(), archive_block_size);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    return status == Z_OK ? count : -1;
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string block_ = std::string(archive_block_size, '\0');
};

Error archive_failure(archive* reader) {
  const char* reason = archive_error_string(reader);
  return {ErrorKind::invalid, "{}", reason != nullptr ? reason : "it is damaged"};
}

std::string text_or_empty(const char* text) {
  return text != nullptr ? text : "";
}

ArchiveMember member_of_entry(archive_entry* entry) {
  if (archive_entry_pathname(entry) == nullptr) {
    throw Error(ErrorKind::not_supported, "a name in the archive needs the locale C.UTF-8");
  }
  return {.name = archive_entry_pathname(entry),
          .mode = archive_entry_mode(entry),
          .link = text_or_empty(archive_entry_symlink(entry)),
          .hard_link = text_or_empty(archive_entry_hardlink(entry)),
          .user = text_or_empty(archive_entry_uname(entry)),
          .group = text_or_empty(archive_entry_gname(entry)),
          .user_id = static_cast<uid_t>(archive_entry_uid(entry)),
          .group_id = static_cast<gid_t>(archive_entry_gid(entry)),
          .time = archive_entry_mtime(entry),
          .size = archive_entry_size(entry),
          .device = archive_entry_rdev(entry)};
}

void visit_members(archive* reader, const MemberVisitor& visit) {
  std::string block(archive_block_size, '\0');
  const Content content = [&](const auto& take) {
    while (const la_ssize_t count = archive_read_data(reader, block.data(), block.size())) {
      if (count < 0) throw archive_failure(reader);
      take(std::string_view(block).substr(0, count));
    }
  };
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) throw archive_failure(reader);
    visit(member_of_entry(entry), content);
  }
}

}  // namespace

ArchiveKind read_with_libarchive(const Descriptor& file, const MemberVisitor& visit) {
  std::array<char, 2> first{};
  if (pread(file.get(), first.data(), first.size(), 0) < 0 || lseek(file.get(), 0, SEEK_SET) < 0) {
    throw errno_error("read the archive");
  }
  const std::string_view magic(first.data(), first.size());
  std::optional<Utf8Locale> names;
  std::optional<GzipSource> gzip;
  if (magic == "PK") names.emplace();
  if (magic == "\x1f\x8b") gzip.emplace(file);

  const std::unique_ptr<archive, decltype(&archive_free)> owner(archive_read_new(), archive_free);
  archive* reader = owner.get();
  // A zip's modes and links are only in the directory at its end, which streaming never sees.
  for (const auto support :
       {archive_read_support_format_tar, archive_read_support_format_zip_seekable,
        archive_read_support_filter_bzip2, archive_read_support_filter_compress,
        archive_read_support_filter_lzip, archive_read_support_filter_lzma,
        archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader);
  }
  const int opened = gzip ? archive_read_open(reader, &*gzip, nullptr, GzipSource::read, nullptr)
                          : archive_read_open_fd(reader, file.get(), archive_block_size);
  if (opened != ARCHIVE_OK) throw archive_failure(reader);
  visit_members(reader, visit);
  if (gzip) gzip->finish();
  if (archive_format(reader) == ARCHIVE_FORMAT_ZIP) return ArchiveKind::zip;
  return gzip ? ArchiveKind::gzipped_tar : ArchiveKind::tar;
}

}  // namespace drover::modules
