#include "modules/system/programs.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/process.hpp"
#include "base/text.hpp"
#include "data/packing.hpp"
#include "modules/system/interruption.hpp"
#include "modules/system/keeper.hpp"
#include "modules/system/paths.hpp"
#include "modules/system/program_watcher.hpp"

namespace drover::modules {
namespace {

/// How long output may still come after the program has ended: from a `tee` of its own, say.
constexpr std::chrono::milliseconds late_output{200};

ProgramWatcher* program_watcher = nullptr;

/// Tells the watcher, if there is one, of a program that runs while this lives.
class WatchedProgram {
 public:
  explicit WatchedProgram(bool is_shown) {
    if (program_watcher != nullptr) program_watcher->program_starts(is_shown);
  }
  WatchedProgram(const WatchedProgram&) = delete;
  WatchedProgram& operator=(const WatchedProgram&) = delete;
  ~WatchedProgram() {
    if (program_watcher != nullptr) program_watcher->program_ends();
  }
};

/// A program and its three pipes.
class RunningProgram {
 public:
  RunningProgram(const Program& program, bool is_shown)
      : watched_(is_shown), viewer_(is_shown ? program_watcher : nullptr), input_(program.input) {
    Pipe in = make_pipe();
    Pipe out = make_pipe();
    Pipe err = make_pipe();
    Environment environment = program.environment;
    environment.merge(current_environment());
    const HeldSignals held;
    pid_ = start_kept_process(
        {.argv = program.argv, .environment = environment, .directory = program.directory},
        {.input = in.read.get(), .output = out.write.get(), .error = err.write.get()});
    note_running_child(pid_);
    if (!input_.empty()) {
      in_ = std::move(in.write);
      fcntl(in_.get(), F_SETFL, O_NONBLOCK);
    }
    out_ = std::move(out.read);
    err_ = std::move(err.read);
  }
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;
  ~RunningProgram() {
    if (pid_ != 0) stop_and_reap();
  }

  ProgramOutput finish(Deadline deadline) {
    // Not a pidfd: many hosts have a kernel older than 5.3.
    const HeldSignals held{SIGCHLD};
    const Descriptor children(signalfd(-1, &held.set(), SFD_CLOEXEC));
    if (!children) throw errno_error("watch a process");
    while (!reap(WNOHANG)) {
      if (milliseconds_until(deadline) == 0) {
        stop_and_reap();
        break;
      }
      exchange(children.get(), deadline);
    }
    const Deadline last = std::chrono::steady_clock::now() + late_output;
    while (out_ || err_) {
      const bool is_last_look = milliseconds_until(last) == 0;
      exchange(-1, last);
      if (is_last_look) break;
    }
    return std::move(output_);
  }

 private:
  bool reap(int flags) {
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(pid_, &status, flags)) == 0) return false;
    note_running_child(0);
    pid_ = 0;
    output_.status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
    return true;
  }

  void stop_and_reap() {
    kill(pid_, SIGTERM);
    reap(0);
  }

  /// Waits until something happens, and moves the bytes that can be moved.
  void exchange(int children, Deadline deadline) {
    const int to_viewer = viewer_ != nullptr ? viewer_->pass_on(output_) : -1;
    std::array<pollfd, 5> watched{{{in_.get(), POLLOUT, 0},
                                   {out_.get(), POLLIN, 0},
                                   {err_.get(), POLLIN, 0},
                                   {children, POLLIN, 0},
                                   {to_viewer, POLLOUT, 0}}};
    if (poll(watched.data(), watched.size(), milliseconds_until(deadline)) <= 0) return;
    if (watched[0].revents != 0) feed();
    if (watched[1].revents != 0) collect(out_, output_.out);
    if (watched[2].revents != 0) collect(err_, output_.err);
    if (watched[3].revents != 0) read_some(children);
  }

  void feed() {
    const ssize_t count = write(in_.get(), input_.data(), input_.size());
    if (count < 0 && errno == EAGAIN) return;
    if (count > 0) input_.remove_prefix(count);
    if (count < 0 || input_.empty()) in_ = {};
  }

  static void collect(Descriptor& pipe, std::string& text) {
    const std::string more = read_some(pipe.get());
    if (more.empty()) pipe = {};
    text += more;
  }

  WatchedProgram watched_;
  ProgramWatcher* viewer_;  ///< Null unless its output is shown.
  pid_t pid_ = 0;           ///< Its keeper's.
  std::string_view input_;
  Descriptor in_;
  Descriptor out_;
  Descriptor err_;
  ProgramOutput output_;
};

/// None if the pipe is still open at the deadline.
std::optional<std::string> read_pipe_until(int pipe, Deadline deadline) {
  std::string bytes;
  for (;;) {
    pollfd watched{pipe, POLLIN, 0};
    if (poll(&watched, 1, milliseconds_until(deadline)) > 0) {
      const std::string more = read_some(pipe);
      if (more.empty()) return bytes;
      bytes += more;
    } else if (milliseconds_until(deadline) == 0) {
      return std::nullopt;
    }
  }
}

[[noreturn]] void compute_and_exit(const std::function<data::Dict()>& work, int pipe,
                                   pid_t parent) {
  try {
    clean_up_on_signals();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent) write_all(pipe, data::pack(work()));
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Deadline deadline_in(std::int64_t seconds) {
  return std::chrono::steady_clock::now() +
         std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, INT_MAX));
}

int milliseconds_until(Deadline deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  return static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX));
}

ProgramOutput run_program(const Program& program) {
  return RunningProgram(program, false).finish(program.deadline);
}

ProgramOutput run_shown_program(const Program& program) {
  return RunningProgram(program, true).finish(program.deadline);
}

void watch_programs(ProgramWatcher* watcher) {
  program_watcher = watcher;
}

std::optional<std::string> find_program(const std::string& name) {
  if (name.starts_with('/')) return name;
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    std::string path = join_path(folder, name);
    if (access(path.c_str(), X_OK) == 0 && !is_folder(path)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> find_tool(const std::string& name) {
  if (std::optional<std::string> found = find_program(name)) return found;
  for (const std::string folder : {"/usr/local/sbin/", "/usr/sbin/", "/sbin/"}) {
    if (access((folder + name).c_str(), X_OK) == 0) return folder + name;
  }
  return std::nullopt;
}

std::string require_tool(const std::string& name, std::string_view package) {
  if (std::optional<std::string> found = find_tool(name)) return std::move(*found);
  throw Error(ErrorKind::not_found, "this host has no {}", name)
      .with_hint("install its {} package", package);
}

Error with_hint_at_become(Error error) {
  if (geteuid() == 0) return error;
  return std::move(error).with_hint("this ran without root; does the task lack `become: true`?");
}

std::optional<std::string> ask_program(std::vector<std::string> argv, Deadline deadline) {
  const std::optional<std::string> path = find_program(argv.front());
  if (!path) return std::nullopt;
  argv.front() = *path;
  ProgramOutput output = run_program({.argv = std::move(argv), .deadline = deadline});
  return output.status == 0 ? std::optional(std::move(output.out)) : std::nullopt;
}

std::optional<data::Dict> compute_in_child(const std::function<data::Dict()>& work,
                                           std::int64_t seconds) {
  Pipe pipe = make_pipe();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw errno_error("start a process");
  if (child == 0) compute_and_exit(work, pipe.write.get(), parent);
  note_running_child(child);
  pipe.write = {};

  const std::optional<std::string> answer = read_pipe_until(pipe.read.get(), deadline_in(seconds));
  if (!answer) {
    // It cleans up on SIGTERM, unless it is stuck in the kernel.
    kill(child, SIGTERM);
    if (!read_pipe_until(pipe.read.get(), deadline_in(longest_stop.count()))) kill(child, SIGKILL);
  }
  note_running_child(0);
  const int status = reap_process(child);
  if (!answer) return std::nullopt;
  if (status != 0) throw Error(ErrorKind::failed, "the module ended with status {}", status);
  return data::unpack(*answer).as_dict();
}

}  // namespace drover::modules
