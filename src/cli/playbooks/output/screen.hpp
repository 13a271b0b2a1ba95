#pragma once

#include "cli/playbooks/output/display.hpp"

namespace drover::cli {

/// Ansible's colours, as the terminal's codes.
enum class Ink { plain = 0, red = 31, green = 32, yellow = 33, blue = 34, purple = 35, cyan = 36 };

/// The standard output and error, the log file, and the progress line below them.
class Screen {
 public:
  explicit Screen(const DisplayOptions& options);

  /// Control characters are spelled out, so that no host can drive the operator's terminal.
  std::string inked(std::string_view text, Ink ink) const;

  /// The text has been through `inked`. It waits here until `flush`.
  void line(const std::string& text);
  void error_line(const std::string& text);
  void banner(const std::string& title) { line(banner_text(title)); }
  std::string banner_text(const std::string& title) const;

  /// As `line`, but on the standard error if the output is JSON, which nothing may break up.
  void aside(const std::string& text);

  /// Writes what waits, then `progress` on a line that the next flush takes back.
  void flush(const std::string& progress = "");

 private:
  void log(const std::string& text);

  const DisplayOptions& options_;
  std::string waiting_;
  bool has_progress_line_ = false;
  Descriptor log_;
};

}  // namespace drover::cli
