#include "base/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.hpp"

namespace drover {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Everything that the child needs, made before the fork: after it, nothing may allocate.
class Launch {
 public:
  Launch(const Command& command, StandardFiles files)
      : command_(command), files_(files), arguments_(command.argv) {
    for (const auto& [name, value] : command.environment.value_or(current_environment())) {
      variables_.push_back(fmt::format("{}={}", name, value));
    }
    argv_ = pointers_to(arguments_);
    envp_ = pointers_to(variables_);
  }

  [[noreturn]] void become_program() const {
    if (set_up()) execvpe(argv_[0], argv_.data(), envp_.data());
    report_failure();
  }

  [[noreturn]] void report_failure() const {
    const int code = errno;
    std::ignore = write(report_.write.get(), &code, sizeof code);
    _exit(127);
  }

  /// Blocks until the exec. Returns its `errno`, or 0 if it worked.
  int await_exec() {
    report_.write = {};
    int code = 0;
    TEMP_FAILURE_RETRY(read(report_.read.get(), &code, sizeof code));
    return code;
  }

 private:
  bool set_up() const {
    // Blocked and ignored signals would otherwise pass to the program.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (const int number : {SIGPIPE, SIGINT, SIGQUIT, SIGHUP}) std::signal(number, SIG_DFL);

    if (command_.own_session && setsid() < 0) return false;
    if (!redirect(files_.input, STDIN_FILENO) || !redirect(files_.output, STDOUT_FILENO) ||
        !redirect(files_.error, STDERR_FILENO)) {
      return false;
    }
    // Asio opens its sockets without close-on-exec, and a daemon must not keep the API's port.
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);

    if (command_.prepare && !command_.prepare()) return false;
    if (command_.dies_with_parent && prctl(PR_SET_PDEATHSIG, SIGKILL) != 0) return false;
    return command_.directory.empty() || chdir(command_.directory.c_str()) == 0;
  }

  bool redirect(int from, int to) const { return dup2(from < 0 ? null_.get() : from, to) >= 0; }

  const Command& command_;
  StandardFiles files_;
  std::vector<std::string> arguments_;
  std::vector<std::string> variables_;
  std::vector<char*> argv_;
  std::vector<char*> envp_;
  Descriptor null_ = open_file("/dev/null", O_RDWR);
  Pipe report_ = make_pipe();
};

Error launch_error(const Command& command, int code) {
  std::string action = "run " + command.argv.at(0);
  if (!command.directory.empty() && access(command.directory.c_str(), X_OK) != 0) {
    action += " in " + command.directory.string();
  }
  errno = code;
  return errno_error(action);
}

}  // namespace

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != text.npos) environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

pid_t start_process(const Command& command, StandardFiles files) {
  Launch launch(command, files);
  const pid_t pid = fork();
  if (pid < 0) throw launch_error(command, errno);
  if (pid == 0) launch.become_program();
  if (const int code = launch.await_exec()) {
    reap_process(pid);
    throw launch_error(command, code);
  }
  return pid;
}

void start_daemon(const Command& command, StandardFiles files) {
  Launch launch(command, files);
  const pid_t middle = fork();
  if (middle < 0) throw launch_error(command, errno);
  if (middle == 0) {
    const pid_t daemon = fork();
    if (daemon < 0) launch.report_failure();
    if (daemon == 0) launch.become_program();
    _exit(0);
  }
  reap_process(middle);
  if (const int code = launch.await_exec()) throw launch_error(command, code);
}

int reap_process(pid_t pid) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0) throw errno_error("wait for a process");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

Descriptor watch_process(pid_t pid) {
  Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  if (!process && errno != ESRCH) throw errno_error("watch a process");
  return process;
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw errno_error("make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

fs::path own_program() {
  return fs::read_symlink("/proc/self/exe");
}

}  // namespace drover
