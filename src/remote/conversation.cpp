#include "remote/conversation.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "async/descriptors.hpp"
#include "base/outlet.hpp"

namespace drover::remote {
namespace {

Pipe make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw errno_error("make a socket");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

class ProcessConversation final : public Conversation {
 public:
  ProcessConversation(const Command& command, Farewells* farewells, Pipe input)
      : farewells_(farewells), events_(epoll_create1(EPOLL_CLOEXEC)) {
    if (!events_) throw errno_error("watch a process");
    Pipe output = make_pipe();
    Pipe error = make_pipe();
    pid_ = start_process(command, {input.read.get(), output.write.get(), error.write.get()});
    input_ = Outlet(std::move(input.write));
    output_ = std::move(output.read);
    error_ = std::move(error.read);
    process_ = watch_process(pid_);
    for (const Descriptor* source : {&output_, &error_, &process_}) watch(source->get(), EPOLLIN);
  }
  ProcessConversation(const ProcessConversation&) = delete;
  ProcessConversation& operator=(const ProcessConversation&) = delete;

  ~ProcessConversation() override {
    if (pid_ == 0) return;
    if (farewells_ != nullptr) {
      farewells_->add(pid_);
    } else {
      kill(-pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
  }

  void write(std::string_view bytes) override {
    write_shared(std::make_shared<const std::string>(bytes));
  }

  void write_shared(const std::shared_ptr<const std::string>& bytes) override {
    input_.write(bytes);
    watch_for_room();
  }

  void end_input() override { input_.finish(); }

  Task<Piece> next() override {
    for (;;) {
      co_await async::readable(events_.get());
      input_.flush();
      watch_for_room();
      std::array<pollfd, 3> ready{
          {{process_.get(), POLLIN, 0}, {error_.get(), POLLIN, 0}, {output_.get(), POLLIN, 0}}};
      poll(ready.data(), ready.size(), 0);
      if (ready[1].revents != 0 || ready[2].revents != 0) {
        const bool is_error = ready[1].revents != 0;
        std::string bytes = read_from(is_error ? error_ : output_);
        if (bytes.empty()) continue;
        co_return Piece{.kind = is_error ? Piece::Kind::error : Piece::Kind::output,
                        .bytes = std::move(bytes)};
      }
      // The process's end counts, not its pipes': a daemon that it started may keep those open.
      if (ready[0].revents != 0) co_return Piece{.status = reap_process(std::exchange(pid_, 0))};
    }
  }

 private:
  void watch(int descriptor, std::uint32_t wanted) {
    epoll_event event{.events = wanted};
    epoll_ctl(events_.get(), wanted == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_ADD, descriptor, &event);
  }

  void watch_for_room() {
    if (awaits_room_ == input_.is_waiting()) return;
    awaits_room_ = input_.is_waiting();
    watch(input_.descriptor(), awaits_room_ ? std::uint32_t{EPOLLOUT} : 0);
  }

  std::string read_from(Descriptor& pipe) {
    std::string bytes = read_some(pipe.get());
    if (bytes.empty()) {
      watch(pipe.get(), 0);
      pipe = {};
    }
    return bytes;
  }

  Farewells* farewells_;
  Descriptor events_;  ///< Lets one wait cover all the descriptors below.
  pid_t pid_ = 0;
  Outlet input_;
  Descriptor output_;
  Descriptor error_;
  Descriptor process_;
  bool awaits_room_ = false;
};

}  // namespace

Farewells::~Farewells() {
  const auto deadline = std::chrono::steady_clock::now() + 3s;
  for (const pid_t pid : processes_) {
    const auto left =
        std::chrono::duration_cast<Duration>(deadline - std::chrono::steady_clock::now());
    const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
    pollfd ended{process.get(), POLLIN, 0};
    if (poll(&ended, 1, static_cast<int>(std::max(left, 0ms).count())) <= 0) kill(-pid, SIGKILL);
    waitpid(pid, nullptr, 0);
  }
}

std::unique_ptr<Conversation> converse_with(const Command& command, Farewells* farewells,
                                            Input input) {
  return std::make_unique<ProcessConversation>(
      command, farewells, input == Input::socket ? make_socket_pair() : make_pipe());
}

}  // namespace drover::remote
