#include "controller/backup/archive.hpp"

#include <array>

#include "base/digest.hpp"
#include "store/store.hpp"

namespace drover::controller::backup {
namespace {

constexpr std::string_view archive_title = "drover backup ";
constexpr int archive_format = 1;

std::string bytes_of(const Part& part) {
  return fmt::format("{} {} {}\n{}{}", name_of(part.kind), part.name.size(), part.content.size(),
                     part.name, part.content);
}

}  // namespace

ArchiveWriter::ArchiveWriter() : waiting_(fmt::format("{}{}\n", archive_title, archive_format)) {}

void ArchiveWriter::add(const Part& part) {
  const std::string bytes = bytes_of(part);
  checksum_ = sha256(checksum_ + bytes);
  waiting_ += bytes;
}

void ArchiveWriter::finish() {
  waiting_ += bytes_of({.kind = PartKind::end, .content = checksum_});
}

ArchiveReader::ArchiveReader(const fs::path& file) : file_(file) {
  if (fs::exists(file) && !fs::is_regular_file(file)) {
    throw Error(ErrorKind::invalid, "{} is not a regular file", file.string());
  }
  input_.open(file, std::ios::binary);
  if (!input_) throw errno_error("open " + file.string());

  const std::string title = read_line().value_or("");
  const long long format = title.starts_with(archive_title)
                               ? parse_integer(title.substr(archive_title.size())).value_or(0)
                               : 0;
  if (format < 1) throw Error(ErrorKind::invalid, "{} is not a drover backup", file.string());
  if (format > archive_format) {
    throw Error(ErrorKind::not_supported, "the backup {} has format {}, and this drover reads {}",
                file.string(), format, archive_format)
        .with_hint("use the newer drover that wrote it");
  }
}

std::optional<Part> ArchiveReader::next() {
  const std::vector<std::string> words = split(read_line().value_or(""), ' ');
  const std::optional<PartKind> kind = enum_named<PartKind>(words[0]);
  if (!kind || words.size() != 3) throw flaw();
  Part part{.kind = *kind, .name = read_bytes(words[1]), .content = read_bytes(words[2])};
  if (part.kind != PartKind::end) {
    checksum_ = sha256(checksum_ + bytes_of(part));
    return part;
  }
  if (part.content != checksum_ || input_.peek() != EOF) throw flaw();
  return std::nullopt;
}

std::optional<std::string> ArchiveReader::read_line() {
  std::array<char, 64> line{};
  if (!input_.getline(line.data(), line.size())) return std::nullopt;
  return line.data();
}

std::string ArchiveReader::read_bytes(const std::string& count) {
  const long long size = parse_integer(count).value_or(-1);
  if (size < 0 || std::cmp_greater(size, store::most_bytes)) throw flaw();
  std::string bytes(size, '\0');
  if (!input_.read(bytes.data(), size)) throw flaw();
  return bytes;
}

Error ArchiveReader::flaw() const {
  return Error(ErrorKind::invalid, "the backup {} is {}", file_.string(),
               input_.eof() ? "cut short" : "damaged")
      .with_hint("copy it again, or use another");
}

}  // namespace drover::controller::backup
