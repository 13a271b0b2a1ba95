#include "cli/playbooks/output/screen.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/text.hpp"
#include "base/time.hpp"
#include "cli/console.hpp"
#include "data/regex.hpp"

namespace drover::cli {
namespace {

Console standard_console() {
  return Console({STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
}

}  // namespace

Screen::Screen(const DisplayOptions& options) : options_(options) {
  if (!options.log.empty()) log_ = open_file(options.log, O_WRONLY | O_CREAT | O_APPEND, 0644);
}

std::string Screen::inked(std::string_view text, Ink ink) const {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& each : lines) {
    if (each.ends_with('\r')) each.pop_back();
    each = printable(each);
    if (options_.has_colour && ink != Ink::plain) {
      each = fmt::format("\x1b[0;{}m{}\x1b[0m", static_cast<int>(ink), each);
    }
  }
  return join(lines, "\n");
}

void Screen::line(const std::string& text) {
  waiting_ += text + '\n';
  log(text);
}

void Screen::error_line(const std::string& text) {
  flush();
  standard_console().print_error(text + '\n');
  log(text);
}

void Screen::aside(const std::string& text) {
  if (options_.is_json()) return error_line(text);
  line(text);
}

std::string Screen::banner_text(const std::string& title) const {
  const std::size_t used = std::min(title.size() + 1, options_.width);
  const std::string stars(std::max<std::size_t>(options_.width - used, 3), '*');
  return "\n" + inked(title, Ink::plain) + " " + stars;
}

void Screen::flush(const std::string& progress) {
  std::string bytes = std::exchange(has_progress_line_, false) ? "\r\x1b[K" : "";
  bytes += std::exchange(waiting_, {});
  if (options_.shows_progress && !progress.empty()) {
    // With wrapping off, it takes one line however long it is.
    bytes += "\x1b[?7l" + printable_line(progress) + "\x1b[?7h";
    has_progress_line_ = true;
  }
  if (!bytes.empty()) standard_console().print(bytes);
}

void Screen::log(const std::string& text) {
  if (!log_) return;
  const std::string plain = data::Regex("\x1b\\[[0-9;]*m").substitute(text, "").first;
  write_all(log_.get(),
            fmt::format("{} p={} | {}\n", format_timestamp(system_time()), getpid(), trim(plain)));
}

}  // namespace drover::cli
