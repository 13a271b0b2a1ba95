#include "cli/playbooks/asking.hpp"

#include <termios.h>
#include <unistd.h>

#include "async/descriptors.hpp"
#include "cli/playbooks/vault_secrets.hpp"
#include "data/utf8.hpp"

namespace drover::cli {
namespace {

std::string output_of_password_script(const fs::path& script) {
  Pipe output = make_pipe();
  const pid_t pid =
      start_process({.argv = {script}, .own_session = false},
                    {.input = STDIN_FILENO, .output = output.write.get(), .error = STDERR_FILENO});
  output.write = {};
  std::string text = read_to_end(output.read.get());
  if (const int status = reap_process(pid); status != 0) {
    throw Error(ErrorKind::failed, "the password script {} ended with status {}", script.string(),
                status);
  }
  return text;
}

std::string text_of_password_file(const fs::path& file) {
  if (file == "-") return read_to_end(STDIN_FILENO);
  return access(file.c_str(), X_OK) == 0 ? output_of_password_script(file) : read_file(file);
}

std::string password_in(const fs::path& file) {
  const std::string text = text_of_password_file(file);
  std::string password(data::without_bom(text));
  password.erase(password.find_last_not_of("\r\n") + 1);
  if (password.empty())
    throw Error(ErrorKind::invalid, "{} gives an empty password", file.string());
  return password;
}

/// While this lives, the terminal does not show what is typed.
class HiddenTyping {
 public:
  explicit HiddenTyping(int terminal) : terminal_(terminal) {
    tcgetattr(terminal_, &before_);
    termios hidden = before_;
    hidden.c_lflag = (hidden.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
    tcsetattr(terminal_, TCSANOW, &hidden);
  }
  HiddenTyping(const HiddenTyping&) = delete;
  HiddenTyping& operator=(const HiddenTyping&) = delete;
  ~HiddenTyping() { tcsetattr(terminal_, TCSANOW, &before_); }

 private:
  int terminal_;
  termios before_{};
};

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
  std::optional<HiddenTyping> hidden;
  if (question.hides_answer && console.input_is_terminal()) hidden.emplace(input);
  console.print_error(printable(question.prompt));
  std::optional<std::string> answer;
  for (;;) {
    co_await async::readable(input);
    char byte = 0;
    if (TEMP_FAILURE_RETRY(read(input, &byte, 1)) != 1) break;
    if (!answer) answer.emplace();
    if (byte == '\n') break;
    if (byte != '\r') *answer += byte;
  }
  co_return answer;
}

}  // namespace drover::cli
