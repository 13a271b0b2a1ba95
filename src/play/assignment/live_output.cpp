#include "play/assignment/live_output.hpp"

namespace drover::play {
namespace {

bool is_line_full_before(const std::string& line, char byte) {
  // It may run over, to finish a character of UTF-8.
  constexpr std::size_t longest_continuation = 3;
  const bool continues_character = (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
  return line.size() >= LiveLines::longest_line + (continues_character ? longest_continuation : 0);
}

}  // namespace

std::vector<std::string> LiveLines::feed(std::string_view bytes) {
  return cut(mask_.feed(bytes));
}

std::vector<std::string> LiveLines::finish(bool is_whole) {
  const std::string rest = mask_.finish();
  std::vector<std::string> lines = cut(is_whole ? rest : "");
  if (!line_.empty()) lines.push_back(std::exchange(line_, {}));
  follows_return_ = false;
  return lines;
}

std::vector<std::string> LiveLines::cut(std::string_view text) {
  std::vector<std::string> lines;
  for (const char byte : text) {
    if (byte == '\r') {
      if (line_.empty()) continue;
      lines.push_back(std::exchange(line_, {}));
    } else if (byte == '\n') {
      if (!follows_return_) lines.push_back(std::exchange(line_, {}));
    } else {
      if (is_line_full_before(line_, byte)) lines.push_back(std::exchange(line_, {}));
      line_ += byte;
    }
    follows_return_ = byte == '\r';
  }
  return lines;
}

LiveOutput::LiveOutput(const RunOptions& options, Printed heading)
    : options_(options),
      heading_(std::move(heading)),
      output_(options.loader.secrets()),
      errors_(options.loader.secrets()) {}

Task<void> LiveOutput::add(Stream stream, std::string bytes) {
  return send(stream, (stream == Stream::output ? output_ : errors_).feed(bytes));
}

Task<void> LiveOutput::finish(bool is_whole) {
  co_await send(Stream::output, output_.finish(is_whole));
  co_await send(Stream::errors, errors_.finish(is_whole));
}

Task<void> LiveOutput::send(Stream stream, std::vector<std::string> lines) {
  if (lines.empty()) co_return;
  Printed printed = heading_;
  printed.stream = stream;
  printed.lines = std::move(lines);
  co_await options_.send(std::move(printed));
}

}  // namespace drover::play
