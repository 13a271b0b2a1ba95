#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "async/descriptors.hpp"
#include "base/text.hpp"

namespace drover::cli {
namespace {

bool is_capable_terminal(int fd) {
  return isatty(fd) == 1 && current_environment()["TERM"] != "dumb";
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string safe;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const auto byte = static_cast<unsigned char>(valid[at]);
    const auto next = static_cast<unsigned char>(valid[at + 1]);
    if (byte == '\r' && next == '\n') continue;
    if (byte == 0xc2 && next < 0xa0) {  // U+0080 to U+009F are controls too.
      safe += fmt::format("\\x{:02x}", next);
      ++at;
    } else if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += valid[at];
    }
  }
  return safe;
}

std::string printable_line(std::string_view text) {
  std::string line = printable(text);
  std::ranges::replace(line, '\n', ' ');
  std::ranges::replace(line, '\t', ' ');
  return line;
}

std::string indented(std::string_view text, std::string_view margin) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string result;
  for (const std::string& line : split(text, '\n')) result += fmt::format("{}{}\n", margin, line);
  return result;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string painted(std::string_view text, Colour colour) {
  static const std::map<Colour, int> codes{
      {Colour::bold, 1}, {Colour::red, 31}, {Colour::green, 32}, {Colour::yellow, 33}};
  if (colour == Colour::none) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(colour), text);
}

void Console::print(std::string_view bytes) const {
  // Not `write_all`, whose error does not tell EPIPE from other failures.
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(files_.output, bytes.data(), bytes.size()));
    if (count < 0 && errno == EPIPE) {
      // The loop ignores SIGPIPE, but `drover debug-log | head` should end quietly, like any tool.
      std::signal(SIGPIPE, SIG_DFL);
      std::raise(SIGPIPE);
    }
    if (count < 0) throw errno_error("write");
    bytes.remove_prefix(count);
  }
}

void Console::print_error(std::string_view bytes) const {
  try {
    write_all(files_.error, bytes);
  } catch (const Error&) {
    return;  // There is nowhere left to tell of it, and lost progress is no reason to stop work.
  }
}

Task<std::optional<std::string>> Console::read_line() const {
  std::optional<std::string> line;
  co_await async::off_loop([&] {
    // A byte at a time, which leaves the rest of a script's input for its next command.
    for (char byte = 0; TEMP_FAILURE_RETRY(read(files_.input, &byte, 1)) == 1;) {
      constexpr std::size_t longest_answer = 1024;
      if (!line) line.emplace();
      if (byte == '\n' || line->size() == longest_answer) break;
      *line += byte;
    }
  });
  co_return line;
}

bool Console::input_is_terminal() const {
  return isatty(files_.input) == 1;
}

bool Console::output_is_terminal() const {
  return is_capable_terminal(files_.output);
}

bool Console::error_is_terminal() const {
  return is_capable_terminal(files_.error);
}

bool Console::output_has_colour() const {
  return output_is_terminal() && current_environment()["NO_COLOR"].empty();
}

std::size_t Console::height() const {
  constexpr std::size_t usual_height = 24;
  winsize size{};
  const bool known = ioctl(files_.error, TIOCGWINSZ, &size) == 0 && size.ws_row > 0;
  return known ? size.ws_row : usual_height;
}

}  // namespace drover::cli
