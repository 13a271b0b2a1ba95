#include "agent/system/sessions.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

#include "async/descriptors.hpp"
#include "base/digest.hpp"
#include "base/process.hpp"

namespace drover::agent {
namespace {

bool is_readable_now(const Descriptor& descriptor) {
  pollfd wanted{.fd = descriptor.get(), .events = POLLIN};
  return descriptor && poll(&wanted, 1, 0) > 0;
}

/// What is there now. The pipe is closed at its end.
std::string drain_pipe(Descriptor& pipe) {
  constexpr std::size_t largest_piece = std::size_t{1} << 20;
  std::string bytes;
  while (bytes.size() < largest_piece && is_readable_now(pipe)) {
    const std::string more = read_some(pipe.get());
    if (more.empty()) pipe = {};
    bytes += more;
  }
  return bytes;
}

Task<void> until_readable(const Descriptor& descriptor) {
  return descriptor ? async::readable(descriptor.get()) : async::forever();
}

}  // namespace

class Sessions::Session {
 public:
  explicit Session(const std::string& command) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw errno_error("make a socket");
    input_ = Descriptor(ends[0]);
    const Descriptor its_input(ends[1]);
    Pipe output = make_pipe();
    Pipe error = make_pipe();
    pid_ = start_process(
        {.argv = {"bash", "-c", command}, .directory = "/", .dies_with_parent = true},
        {.input = its_input.get(), .output = output.write.get(), .error = error.write.get()});
    process_ = watch_process(pid_);
    output_ = std::move(output.read);
    error_ = std::move(error.read);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  ~Session() {
    if (status_) return;
    kill(-pid_, SIGKILL);
    reap_process(pid_);
  }

  /// The next read gives its end.
  void kill_group() {
    if (!status_) kill(-pid_, SIGKILL);
  }

  /// A command need not read its input, so failing to write is no error.
  Task<void> write(std::string bytes) {
    if (bytes.empty()) shutdown(input_.get(), SHUT_WR);
    if (!bytes.empty()) co_await async::attempt(async::send_all(input_.get(), std::move(bytes)));
  }

  Task<wire::ExecResult> read(async::Clock& clock) {
    was_read = true;
    co_await async::within(
        clock, wire::session_patience,
        async::race(until_readable(process_),
                    async::race(until_readable(output_), until_readable(error_))));
    if (!status_ && is_readable_now(process_)) status_ = reap_process(pid_);
    wire::ExecResult result{.code = status_.value_or(0),
                            .output = to_base64(drain_pipe(output_)),
                            .error = to_base64(drain_pipe(error_))};
    result.is_running = !status_ || !result.output.empty() || !result.error.empty();
    co_return result;
  }

  bool was_read = false;

 private:
  pid_t pid_ = 0;
  std::optional<int> status_;
  Descriptor process_;
  Descriptor input_;
  Descriptor output_;
  Descriptor error_;
};

Task<wire::ExecResult> Sessions::converse(wire::ExecCommand command) {
  if (command.kind == wire::CommandKind::open_session) {
    open_[command.id] = std::make_shared<Session>(command.command);
    co_return wire::ExecResult{.is_running = true};
  }
  const auto found = open_.find(command.command);
  if (found == open_.end()) throw Error(ErrorKind::not_found, "the session has ended");
  const std::shared_ptr<Session> session = found->second;
  if (command.kind == wire::CommandKind::write_session) {
    if (command.parameters.contains("kill")) session->kill_group();
    co_await session->write(from_base64(command.input));
    co_return wire::ExecResult{.is_running = true};
  }
  wire::ExecResult result = co_await session->read(clock_);
  if (!result.is_running) open_.erase(command.command);
  co_return result;
}

Task<void> Sessions::oversee(std::string id) {
  do {
    co_await clock_.sleep(3 * wire::session_patience);
  } while (open_.contains(id) && std::exchange(open_.at(id)->was_read, false));
  open_.erase(id);
}

}  // namespace drover::agent
