#pragma once

#include <set>

#include "base/files.hpp"

namespace drover::data {

/// While it lives, it notes each file that a `Loader` of this thread reads.
class FileRecord {
 public:
  FileRecord();
  FileRecord(const FileRecord&) = delete;
  FileRecord& operator=(const FileRecord&) = delete;
  ~FileRecord();

  static void note(const fs::path& file);
  const std::set<fs::path>& files() const { return files_; }

 private:
  FileRecord* outer_;
  std::set<fs::path> files_;
};

}  // namespace drover::data
