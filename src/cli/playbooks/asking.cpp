#include "cli/playbooks/asking.hpp"

#include <termios.h>
#include <unistd.h>

#include "async/descriptors.hpp"
#include "base/capture.hpp"
#include "base/text.hpp"
#include "cli/input/secret_prompt.hpp"

namespace drover::cli {
namespace {

std::string output_of_password_script(const fs::path& script) {
  const Captured ended = capture_output({.argv = {script}, .own_session = false},
                                        {.input = STDIN_FILENO, .error = STDERR_FILENO});
  if (ended.status != 0) {
    throw Error(ErrorKind::failed, "the password script {} ended with status {}", script.string(),
                ended.status);
  }
  return ended.output;
}

std::string text_of_password_file(const fs::path& file) {
  if (file == "-") return read_to_end(STDIN_FILENO);
  return access(file.c_str(), X_OK) == 0 ? output_of_password_script(file) : read_file(file);
}

std::string password_in(const fs::path& file) {
  const std::string text = text_of_password_file(file);
  std::string password(without_bom(text));
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (password.empty())
    throw Error(ErrorKind::invalid, "{} gives an empty password", file.string());
  return password;
}

constexpr char ctrl_c = '\x03';

/// Changes how a terminal takes what is typed, for as long as this lives.
class TypingMode {
 public:
  explicit TypingMode(int terminal) : terminal_(terminal) {
    tcgetattr(terminal_, &before_);
    mode_ = before_;
  }
  TypingMode(const TypingMode&) = delete;
  TypingMode& operator=(const TypingMode&) = delete;
  ~TypingMode() {
    if (is_changed_) tcsetattr(terminal_, TCSANOW, &before_);
  }

  void hide() {
    mode_.c_lflag = (mode_.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
    apply();
  }

  /// Ctrl-C ends a line, and sends no signal.
  void read_ctrl_c() {
    mode_.c_cc[VINTR] = _POSIX_VDISABLE;
    mode_.c_cc[VEOL] = ctrl_c;
    apply();
  }

  /// Unseen, and with no wait for Enter.
  void read_single_keys() {
    mode_.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode_.c_cc[VMIN] = 1;
    mode_.c_cc[VTIME] = 0;
    apply();
  }

 private:
  void apply() { is_changed_ |= tcsetattr(terminal_, TCSANOW, &mode_) == 0; }

  int terminal_;
  termios before_{};
  termios mode_{};
  bool is_changed_ = false;
};

/// None at the end of the input.
Task<std::optional<char>> next_typed(int input) {
  co_await async::readable(input);
  char byte = 0;
  if (TEMP_FAILURE_RETRY(read(input, &byte, 1)) != 1) co_return std::nullopt;
  co_return byte;
}

/// Returns if the user wants to go on.
Task<void> offer_to_abort(const Console& console) {
  const int input = console.files().input;
  TypingMode mode(input);
  mode.read_single_keys();
  console.print_error("\nGo on with the run? (c)ontinue/(a)bort\n");
  for (;;) {
    const char key = (co_await next_typed(input)).value_or(ctrl_c);
    if (key == 'c' || key == 'C') co_return;
    if (key == 'a' || key == 'A' || key == ctrl_c) {
      throw Error(ErrorKind::interrupted, "User interrupted execution");
    }
  }
}

/// Also returns if the terminal goes.
Task<void> until_ctrl_c(int input) {
  while ((co_await next_typed(input)).value_or(ctrl_c) != ctrl_c) {
  }
}

}  // namespace

void gather_passwords(settings::Settings& settings) {
  if (settings.asks_connection_password) {
    settings.connection_password = ask_for_secret("SSH password: ");
  } else if (!settings.connection_password_file.empty()) {
    settings.connection_password = password_in(settings.connection_password_file);
  }
  if (settings.asks_become_password) {
    const bool has_fallback = settings.asks_connection_password;
    settings.become_password = ask_for_secret(
        has_fallback ? "BECOME password[defaults to SSH password]: " : "BECOME password: ");
    if (has_fallback && settings.become_password.empty())
      settings.become_password = settings.connection_password;
  } else if (!settings.become_password_file.empty()) {
    settings.become_password = password_in(settings.become_password_file);
  }
}

Task<std::optional<std::string>> ask_user(const Console& console, play::Question question) {
  const int input = console.files().input;
  TypingMode mode(input);
  if (question.hides_answer) mode.hide();
  if (question.is_pause) mode.read_ctrl_c();
  console.print_error(printable(question.prompt));
  std::optional<std::string> answer;
  for (;;) {
    const std::optional<char> byte = co_await next_typed(input);
    if (!byte) break;
    if (question.is_pause && byte == ctrl_c) {
      co_await offer_to_abort(console);
      co_return "";
    }
    if (!answer) answer.emplace();
    if (byte == '\n') break;
    if (byte != '\r') *answer += *byte;
  }
  co_return answer;
}

bool is_in_foreground(const Console& console) {
  return tcgetpgrp(console.files().input) == getpgrp();
}

Task<void> pause_for_user(const Console& console, async::Clock& clock, Duration length) {
  const int input = console.files().input;
  TypingMode mode(input);
  mode.read_single_keys();
  mode.read_ctrl_c();
  console.print_error("Ctrl-C cuts the pause short.\n");
  if (co_await async::within(clock, length, until_ctrl_c(input))) co_await offer_to_abort(console);
}

}  // namespace drover::cli
