#include "modules/serve/server.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <list>

#include "base/process.hpp"
#include "modules/serve/children.hpp"
#include "modules/serve/transfers.hpp"

namespace drover::modules {
namespace {

class FrameServer {
 public:
  explicit FrameServer(const fs::path& scratch) : transfers_(scratch) {}
  FrameServer(const FrameServer&) = delete;
  FrameServer& operator=(const FrameServer&) = delete;

  /// Waits for the children, so that the helper's end means that nothing of it is left.
  ~FrameServer() {
    for (ServedChild& child : children_) {
      stop(child);
      child.output = {};
      child.error = {};
    }
    for (const ServedChild& child : children_) waitpid(child.pid, nullptr, 0);
  }

  void run() {
    for (;;) {
      std::vector<pollfd> waits{{STDIN_FILENO, POLLIN, 0}, room_in(answers_)};
      for (const ServedChild& child : children_) {
        waits.insert(waits.end(), {room_in(child.input),
                                   {is_held_back(child) ? -1 : child.output.get(), POLLIN, 0},
                                   {child.error.get(), POLLIN, 0}});
      }
      if (poll(waits.data(), waits.size(), -1) < 0 && errno != EINTR) throw errno_error("wait");

      answers_.flush();
      std::size_t index = 2;
      for (auto child = children_.begin(); child != children_.end(); index += 3) {
        child->input.flush();
        if (waits[index + 2].revents != 0) pass_error(*child);
        const bool has_ended = waits[index + 1].revents != 0 && !pass_output(*child);
        child = has_ended ? children_.erase(child) : std::next(child);
      }
      if (waits[0].revents != 0 && !take_requests()) return;
    }
  }

 private:
  static pollfd room_in(const Outlet& outlet) {
    return {outlet.is_waiting() ? outlet.descriptor() : -1, POLLOUT, 0};
  }

  /// A command's output waits in its worker until drover has shown what went before, so that it
  /// piles up nowhere on the way. A worker that was stopped is read to its end.
  static bool is_held_back(const ServedChild& child) {
    constexpr int most_pieces = 64;
    return child.pieces_on_their_way >= most_pieces && child.input.descriptor() >= 0;
  }

  /// Returns false at the end of the input.
  bool take_requests() {
    const std::string bytes = read_some(STDIN_FILENO);
    widen_input_if_full(bytes.size());
    requests_.feed(bytes);
    while (const std::optional<data::Value> request = requests_.next()) {
      const std::int64_t id = request->as_dict().get("id").as_int();
      try {
        take(id, *request);
      } catch (const std::exception& error) {
        answer(id, "failure", error.what());
      }
    }
    return !bytes.empty();
  }

  /// Not from the start, since a user's pipes share a quota. Failing costs only time.
  void widen_input_if_full(std::size_t just_read) {
    constexpr std::size_t usual_pipe_size = std::size_t{64} * 1024;
    if (just_read < usual_pipe_size || std::exchange(has_widened_input_, true)) return;
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, wide_pipe_size);
  }

  void take(std::int64_t id, const data::Value& request) {
    const auto field = [&](std::string_view name) { return request.as_dict().get(name); };
    const std::string op = field("op").as_string();
    if (op == "run") {
      ServedChild& worker = idle_worker();
      worker.request = id;
      worker.input.write(frame_of(request));
    } else if (op == "append") {
      answer(id, "path",
             transfers_.append(field("file").as_int(), field("data").as_string(),
                               field("folder").as_string(), field("last").as_bool()));
    } else if (op == "discard") {
      transfers_.discard(field("path").as_string());
    } else if (op == "read") {
      answer(id, "data", Transfers::read(field("path").as_string(), field("offset").as_int()));
    } else if (op == "spawn") {
      children_.push_back(start_shell_command(field("command").as_string()));
      children_.back().request = id;
    } else if (const auto child = std::ranges::find(children_, id, &ServedChild::request);
               child != children_.end()) {
      steer(*child, op, field("data"));
    }
  }

  static void steer(ServedChild& child, const std::string& op, const data::Value& input) {
    if (op == "cancel") {
      stop(child);
    } else if (op == "taken") {
      --child.pieces_on_their_way;
    } else if (input.as_string().empty()) {
      child.input.finish();
    } else {
      child.input.write(input.as_string());
    }
  }

  ServedChild& idle_worker() {
    const auto idle =
        std::ranges::find_if(children_, [](const ServedChild& child) { return !child.request; });
    return idle != children_.end() ? *idle : children_.emplace_back(start_module_worker());
  }

  /// A helper that runs as another user cannot be signalled, but it ends when its input does.
  static void stop(ServedChild& child) {
    child.input = {};
    if (child.runs_modules && child.request) kill(child.pid, SIGTERM);
  }

  /// Returns false once the child has ended.
  bool pass_output(ServedChild& child) {
    const std::string bytes = read_some(child.output.get());
    if (bytes.empty()) {
      report_end(child);
    } else if (!child.runs_modules) {
      answer(child.request.value(), "output", bytes);
    } else {
      child.answers.feed(bytes);
      while (const std::optional<data::Value> frame = child.answers.next())
        pass_frame(child, *frame);
    }
    return !bytes.empty();
  }

  void pass_frame(ServedChild& worker, const data::Value& frame) {
    answers_.write(frame_of(frame));
    const bool is_last = frame.find("results") != nullptr;
    worker.pieces_on_their_way = is_last ? 0 : worker.pieces_on_their_way + 1;
    // One that was told to stop just as it finished takes no more work.
    if (is_last && worker.input.descriptor() >= 0) worker.request.reset();
  }

  void pass_error(ServedChild& child) {
    const std::string bytes = read_some(child.error.get());
    if (bytes.empty()) child.error = {};
    if (!bytes.empty()) answer(child.request.value(), "error", bytes);
  }

  void report_end(ServedChild& child) {
    const int status = reap_process(child.pid);
    pollfd rest{child.error.get(), POLLIN, 0};
    if (poll(&rest, 1, 0) > 0) pass_error(child);
    if (!child.request) return;
    if (!child.runs_modules) return answer(*child.request, "status", status);
    answer(*child.request, "failure",
           fmt::format("drover-helper's process for the module ended with status {}", status));
  }

  void answer(std::int64_t id, const char* field, data::Value value) {
    answers_.write(frame_of(data::Dict{{"id", id}, {field, std::move(value)}}));
  }

  FrameReader requests_;
  bool has_widened_input_ = false;
  Outlet answers_{Descriptor(STDOUT_FILENO)};
  Transfers transfers_;
  std::list<ServedChild> children_;
};

}  // namespace

void serve_frames(const fs::path& scratch) {
  std::signal(SIGPIPE, SIG_IGN);
  FrameServer(scratch).run();
}

int serve_as_helper(const std::string& own_path, const std::string& mark, const fs::path& scratch) {
  try {
    write_all(STDOUT_FILENO, fmt::format("{} ready {}\n", mark, own_path));
    serve_frames(scratch);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "drover-helper: {}\n", error.what());
    return 1;
  }
}

}  // namespace drover::modules
