#pragma once

// A backup's file. It is the line "drover backup FORMAT", and then parts. Each is the line
// "KIND NAME-SIZE CONTENT-SIZE" and those bytes. The last one holds a checksum of all before it.

#include <fstream>
#include <map>

#include "base/codec.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace drover::controller::backup {

struct About {
  Timestamp taken = 0;
  std::string version;  ///< Of the drover that took it.
  int store_format = 0;
  std::string provider;
  std::string listen;
  std::map<std::string, std::string> provider_options;
};
DROVER_FIELDS(About, taken, version, store_format, provider, listen, provider_options)

enum class PartKind {
  about,
  put,     ///< Of a key. A later part may overrule it.
  erase,   ///< Likewise.
  folder,  ///< Of the home, by its path there.
  file,    ///< Likewise. A large one takes several parts in a row.
  end,
};
BOOST_DESCRIBE_ENUM(PartKind, about, put, erase, folder, file, end)

struct Part {
  PartKind kind = PartKind::end;
  std::string name;
  std::string content;
};

/// Turns parts into the file's bytes.
class ArchiveWriter {
 public:
  ArchiveWriter();

  void add(const Part& part);
  void finish();

  std::size_t waiting_bytes() const { return waiting_.size(); }
  std::string take_bytes() { return std::exchange(waiting_, {}); }

 private:
  std::string waiting_;
  std::string checksum_;
};

/// Holds one part at a time. Nothing that it gave can be trusted until it has reached the end.
class ArchiveReader {
 public:
  /// Throws for a file that is no backup, or has a newer format.
  explicit ArchiveReader(const fs::path& file);

  /// None at the end. Throws `invalid` if the file is cut short or damaged.
  std::optional<Part> next();

 private:
  std::optional<std::string> read_line();
  std::string read_bytes(const std::string& count);
  Error flaw() const;

  fs::path file_;
  std::ifstream input_;
  std::string checksum_;
};

}  // namespace drover::controller::backup
