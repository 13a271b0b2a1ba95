#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "async/task.hpp"
#include "base/process.hpp"

namespace drover::cli {

/// The text with its control characters spelled out, but for newlines and tabs. Charms write
/// status messages and logs, and must not be able to drive the operator's terminal.
std::string printable(std::string_view text);

/// Likewise, with newlines and tabs as spaces.
std::string printable_line(std::string_view text);

/// Each line behind `margin`, and ending in a newline.
std::string indented(std::string_view text, std::string_view margin);

/// "1 unit", "2 units".
std::string counted(std::size_t count, std::string_view noun);

enum class Colour { none, bold, red, green, yellow };

std::string painted(std::string_view text, Colour colour);

/// The command's standard files. Results go to the output; progress, questions and errors do not.
class Console {
 public:
  explicit Console(StandardFiles files) : files_(files) {}

  /// Writes the bytes as they are. Only a failure to write the output is an error.
  void print(std::string_view bytes) const;
  void print_error(std::string_view bytes) const;

  /// A printable line on the output.
  template <typename... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) const {
    print(printable(fmt::format(format, std::forward<Args>(args)...)) + "\n");
  }

  /// A printable line beside the output.
  template <typename... Args>
  void remark(fmt::format_string<Args...> format, Args&&... args) const {
    print_error(printable(fmt::format(format, std::forward<Args>(args)...)) + "\n");
  }

  /// None at the end of the input. Connections stay alive while the user thinks.
  Task<std::optional<std::string>> read_line() const;

  bool input_is_terminal() const;
  bool output_is_terminal() const;
  bool error_is_terminal() const;
  bool output_has_colour() const;

  /// Of the terminal that progress goes to.
  std::size_t height() const;

  const StandardFiles& files() const { return files_; }

 private:
  StandardFiles files_;
};

}  // namespace drover::cli
