#include "controller/hosting/log_book.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "wire/names.hpp"

namespace drover::controller {
namespace {

bool is_named_in(const std::vector<std::string>& names, const std::string& entity) {
  const std::string application = wire::application_of(entity);
  return std::ranges::any_of(
      names, [&](const std::string& name) { return name == entity || name == application; });
}

bool is_asked_for(const wire::client::ReadLog& request, const wire::LogRecord& record) {
  return record.level >= request.level && !is_named_in(request.exclude, record.entity) &&
         (request.include.empty() || is_named_in(request.include, record.entity));
}

/// None for a line that a crash or a full disk cut short.
std::optional<wire::LogRecord> record_in(const std::string& line) {
  if (line.empty()) return std::nullopt;
  try {
    return decode<wire::LogRecord>(line);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

LogBook::LogBook(fs::path path, std::size_t bytes_a_file)
    : path_(std::move(path)), bytes_a_file_(bytes_a_file) {}

void LogBook::append(const std::vector<wire::LogRecord>& records) {
  for (const wire::LogRecord& record : records) stream_.send(record);
  if (path_.empty()) return;
  try {
    // In pieces, so that no file grows far past its size.
    constexpr std::size_t largest_piece = 64 * 1024;
    std::string lines;
    for (const wire::LogRecord& record : records) {
      if (lines.size() >= largest_piece) write(std::exchange(lines, {}));
      lines += encode(record) + '\n';
    }
    write(lines);
  } catch (const std::exception& error) {
    log_warning("lost {} records of a model's log: {}", records.size(), error.what());
    file_ = {};
  }
}

void LogBook::write(const std::string& lines) {
  if (file_ && size_ >= bytes_a_file_) {
    file_ = {};
    fs::rename(path_, older_path());
  }
  if (!file_) {
    file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND);
    size_ = fs::file_size(path_);
    if (size_ > 0) write_all(file_.get(), "\n");  // The last line may have been cut short.
  }
  write_all(file_.get(), lines);
  size_ += lines.size();
}

std::vector<wire::LogRecord> LogBook::read(const wire::client::ReadLog& request) const {
  std::vector<wire::LogRecord> newest_first;
  const auto wants_more = [&] { return request.last == 0 || newest_first.size() < request.last; };
  for (const fs::path& path : {path_, older_path()}) {
    if (path_.empty() || !wants_more() || !fs::exists(path)) continue;
    const std::vector<std::string> lines = split(read_file(path), '\n');
    for (auto line = lines.rbegin(); line != lines.rend() && wants_more(); ++line) {
      std::optional<wire::LogRecord> record = record_in(*line);
      if (record && is_asked_for(request, *record)) newest_first.push_back(std::move(*record));
    }
  }
  std::ranges::reverse(newest_first);
  return newest_first;
}

std::shared_ptr<api::Source> LogBook::follow(const wire::client::ReadLog& request) {
  return stream_.follow(std::bind_front(is_asked_for, request));
}

void LogBook::erase() {
  if (path_.empty()) return;
  fs::remove(path_);
  fs::remove(older_path());
}

}  // namespace drover::controller
