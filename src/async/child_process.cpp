#include "async/child_process.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "async/descriptors.hpp"
#include "async/worker.hpp"
#include "base/text.hpp"

namespace drover::async {
namespace {

using Sink = std::function<void(std::string_view)>;

/// A child that is killed and reaped if nobody waits for its end.
class ChildProcess {
 public:
  ChildProcess(const Command& command, StandardFiles files)
      : pid_(start_process(command, files)), has_group_(command.own_session) {}
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ~ChildProcess() {
    if (status_) return;
    kill(has_group_ ? -pid_ : pid_, SIGKILL);
    reap_process(pid_);
  }

  Task<void> wait() {
    const Descriptor process = watch_process(pid_);
    co_await readable(process.get());
    status_ = reap_process(pid_);
  }

  int status() const { return status_.value(); }

 private:
  pid_t pid_;
  bool has_group_;
  std::optional<int> status_;
};

Task<void> feed_input(Descriptor pipe, const Streams& streams) {
  for (;;) {
    std::string piece = co_await next_input(streams);
    if (piece.empty()) break;
    // A command is free to end without reading its input.
    if (!(co_await attempt(send_all(pipe.get(), std::move(piece)))).ok()) break;
  }
  pipe = {};
}

Task<void> pass_output(int pipe, const Sink& sink) {
  for (;;) {
    co_await readable(pipe);
    const std::string piece = read_some(pipe);
    if (piece.empty()) co_return;
    sink(piece);
  }
}

/// Takes only what is in the pipe now, since a daemon may go on filling it.
void pass_rest(int pipe, const Sink& sink) {
  int left = 0;
  if (!sink || ioctl(pipe, FIONREAD, &left) != 0) return;
  while (left > 0) {
    const std::string piece = read_some(pipe);
    left -= static_cast<int>(piece.size());
    sink(piece);
  }
}

}  // namespace

std::function<std::string()> input_of(std::string text) {
  return [text = std::move(text)]() mutable { return std::exchange(text, ""); };
}

Task<std::string> next_input(const Streams& streams) {
  if (!streams.input) co_return "";
  if (streams.input_ready) co_await streams.input_ready();
  co_return streams.input();
}

Task<int> run_process(Command command, Streams streams) {
  Pipe input = streams.input ? make_pipe() : Pipe{};
  Pipe output = streams.output ? make_pipe() : Pipe{};
  Pipe error = streams.error ? make_pipe() : Pipe{};
  ChildProcess child(command, {input.read.get(), output.write.get(), error.write.get()});
  input.read = {};
  output.write = {};
  error.write = {};

  Worker worker;
  if (streams.input) worker.spawn(feed_input(std::move(input.write), streams));
  if (streams.output) worker.spawn(pass_output(output.read.get(), streams.output));
  if (streams.error) worker.spawn(pass_output(error.read.get(), streams.error));
  co_await worker.run(child.wait());

  pass_rest(output.read.get(), streams.output);
  pass_rest(error.read.get(), streams.error);
  co_return child.status();
}

Task<std::string> run_checked(Command command, std::string input) {
  std::string output;
  std::string complaint;
  const int status =
      co_await run_process(command, {.input = input_of(std::move(input)),
                                     .output = [&](std::string_view more) { output += more; },
                                     .error = [&](std::string_view more) { complaint += more; }});
  if (status != 0) {
    const std::string said = valid_utf8(trim(complaint));
    throw Error(ErrorKind::failed, "{} ended with status {}{}{}", command.argv.at(0), status,
                said.empty() ? "" : ": ", said);
  }
  co_return output;
}

}  // namespace drover::async
