#include "agent/uniter/line_logger.hpp"

#include "base/text.hpp"

namespace drover::agent {
namespace {

constexpr std::size_t longest_line = std::size_t{16} * 1024;
constexpr std::size_t most_lines = 10'000;
constexpr std::size_t most_bytes = std::size_t{1024} * 1024;
constexpr std::size_t end_kept = 2048;

}  // namespace

void LineLogger::take(std::string_view bytes) {
  for (; !bytes.empty() && !is_flooded(); bytes.remove_prefix(1)) {
    if (bytes.front() != '\n') line_ += bytes.front();
    if (bytes.front() == '\n' || line_.size() >= longest_line) end_line();
  }
  if (bytes.empty()) return;
  bytes_passed_over_ += bytes.size();
  end_of_flood_ = wire::last_lines(end_of_flood_ + std::string(bytes), end_kept);
}

void LineLogger::finish() {
  end_line();
  if (bytes_passed_over_ > end_of_flood_.size()) {
    line_ = fmt::format("({} bytes are left out)", bytes_passed_over_ - end_of_flood_.size());
    end_line();
  }
  for (const std::string& line : split(end_of_flood_, '\n')) {
    line_ = line;
    end_line();
  }
}

bool LineLogger::is_flooded() const {
  return lines_logged_ >= most_lines || bytes_logged_ >= most_bytes;
}

void LineLogger::end_line() {
  if (line_.ends_with('\r')) line_.pop_back();
  if (!line_.empty()) context_.log(level_, context_.hook().value().name(), line_);
  ++lines_logged_;
  bytes_logged_ += line_.size();
  line_.clear();
}

}  // namespace drover::agent
