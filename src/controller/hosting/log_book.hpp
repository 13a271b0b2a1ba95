#pragma once

#include "base/files.hpp"
#include "controller/hosting/stream.hpp"

namespace drover::controller {

/// A model's log: JSON lines in two files, the older of which is dropped when the newer is full.
class LogBook {
 public:
  /// With no path, records only reach those who follow.
  explicit LogBook(fs::path path, std::size_t bytes_a_file = std::size_t{8} * 1024 * 1024);

  /// Never throws: a full disk must not stop hooks.
  void append(const std::vector<wire::LogRecord>& records);

  std::vector<wire::LogRecord> read(const wire::client::ReadLog& request) const;

  /// The matching records from now on.
  std::shared_ptr<api::Source> follow(const wire::client::ReadLog& request);

  void erase();

 private:
  void write(const std::string& lines);
  fs::path older_path() const { return path_.string() + ".1"; }

  fs::path path_;
  std::size_t bytes_a_file_;
  Descriptor file_;
  std::size_t size_ = 0;
  Stream<wire::LogRecord> stream_;
};

}  // namespace drover::controller
