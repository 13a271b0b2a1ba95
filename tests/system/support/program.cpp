#include "system/support/program.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::system {
namespace {

bool is_readable_within(const Descriptor& file, Duration limit) {
  pollfd wanted{.fd = file.get(), .events = POLLIN};
  return poll(&wanted, 1, static_cast<int>(limit.count())) == 1;
}

/// Open both ways, so that neither side ever blocks in `open`.
Descriptor make_fifo(const fs::path& path) {
  if (mkfifo(path.c_str(), 0600) != 0) throw errno_error("make " + path.string());
  return open_file(path, O_RDWR);
}

}  // namespace

Program::Program(const Command& command, Duration patience, const std::string& input)
    : name_(join(command.argv, " ")), deadline_(std::chrono::steady_clock::now() + patience) {
  const Pipe typed = make_pipe();
  write_all(typed.write.get(), input);
  pid_ = start_process(command, {typed.read.get(), output_.write.get(), error_.write.get()});
  process_ = watch_process(pid_);
}

Program::~Program() {
  if (!process_) return;
  kill(pid_, SIGKILL);
  reap_process(pid_);
}

// This side keeps the pipes' writing ends, so only the process's own end counts as the end.
bool Program::read_more() {
  std::array<pollfd, 3> wanted{{{.fd = output_.read.get(), .events = POLLIN},
                                {.fd = error_.read.get(), .events = POLLIN},
                                {.fd = process_.get(), .events = POLLIN}}};
  const auto left = std::chrono::ceil<Duration>(deadline_ - std::chrono::steady_clock::now());
  if (left <= 0ms || poll(wanted.data(), wanted.size(), static_cast<int>(left.count())) == 0) {
    throw Error(ErrorKind::timed_out, "`{}` hangs, having said:\n{}", name_, ended_.said());
  }
  const std::size_t before = ended_.said().size();
  if (is_readable_within(output_.read, 0ms)) ended_.output += read_some(output_.read.get());
  if (is_readable_within(error_.read, 0ms)) ended_.error += read_some(error_.read.get());
  return ended_.said().size() > before;
}

void Program::await_words(const std::string& words) {
  while (ended_.said().find(words) == std::string::npos) {
    if (read_more()) continue;
    throw Error(ErrorKind::failed, "`{}` never said '{}', only:\n{}", name_, words, ended_.said());
  }
}

void Program::send_signal(int number) const {
  kill(pid_, number);
}

Ended Program::finish() {
  while (read_more()) {
  }
  ended_.status = reap_process(pid_);
  process_ = {};
  return ended_;
}

Gate::Gate(const fs::path& name)
    : arrivals_path_(name.string() + ".arrivals"),
      permits_path_(name.string() + ".permits"),
      arrivals_(make_fifo(arrivals_path_)),
      permits_(make_fifo(permits_path_)) {}

std::string Gate::script() const {
  return fmt::format("echo >{}; read -r _ <{}", shell_quote(arrivals_path_.string()),
                     shell_quote(permits_path_.string()));
}

void Gate::await_arrival() const {
  if (!is_readable_within(arrivals_, usual_patience)) {
    throw Error(ErrorKind::timed_out, "nothing came to {}", arrivals_path_.string());
  }
  read_some(arrivals_.get());
}

void Gate::open() const {
  write_all(permits_.get(), "\n");
}

bool has_ended(const Descriptor& process) {
  return !process || is_readable_within(process, 0ms);
}

void await_end(const Descriptor& process) {
  if (!process || is_readable_within(process, usual_patience)) return;
  throw Error(ErrorKind::timed_out, "a process that should end goes on running");
}

void end_process(pid_t pid, int signal) {
  const Descriptor process = watch_process(pid);
  if (process) kill(pid, signal);
  await_end(process);
}

}  // namespace drover::system
