#include "cli/input/secret_prompt.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process.hpp"

namespace drover::cli {
namespace {

/// While it lives, Ctrl-C ends the line and sends no signal, so that the echo always comes back.
class SecretTerminal {
 public:
  SecretTerminal(int fd, bool echoes) : fd_(fd), is_terminal_(tcgetattr(fd, &before_) == 0) {
    if (!is_terminal_) return;
    termios hushed = before_;
    hushed.c_lflag &= ~static_cast<tcflag_t>(echoes ? ISIG : ISIG | ECHO);
    hushed.c_lflag |= ECHONL;
    hushed.c_cc[VEOL] = hushed.c_cc[VINTR];
    tcsetattr(fd_, TCSANOW, &hushed);
  }

  SecretTerminal(const SecretTerminal&) = delete;
  SecretTerminal& operator=(const SecretTerminal&) = delete;

  ~SecretTerminal() {
    if (is_terminal_) tcsetattr(fd_, TCSANOW, &before_);
  }

  /// A byte at a time, since what follows the line is for another reader.
  std::string read_line() const {
    std::string line;
    char letter = 0;
    while (read(fd_, &letter, 1) == 1) {
      if (letter == '\n') return line;
      if (is_terminal_ && static_cast<cc_t>(letter) == before_.c_cc[VINTR]) {
        throw Error(ErrorKind::interrupted, "User interrupted execution");
      }
      line += letter;
    }
    if (line.empty()) throw Error(ErrorKind::invalid, "the input ended before an answer was given");
    return line;
  }

 private:
  int fd_;
  termios before_{};
  bool is_terminal_;
};

}  // namespace

std::string ask_for_secret(const std::string& prompt, bool shows_input) {
  const Descriptor terminal(open("/dev/tty", O_RDWR | O_CLOEXEC));
  const SecretTerminal input(terminal ? terminal.get() : STDIN_FILENO, shows_input);
  write_all(terminal ? terminal.get() : STDERR_FILENO, prompt);
  std::string answer = input.read_line();
  if (!terminal) write_all(STDERR_FILENO, "\n");
  return answer;
}

}  // namespace drover::cli
