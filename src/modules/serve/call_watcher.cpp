#include "modules/serve/call_watcher.hpp"

#include <poll.h>
#include <sys/mman.h>

#include <climits>

#include "base/files.hpp"
#include "modules/serve/frames.hpp"

namespace drover::modules {

struct CallWatcher::Progress {
  std::chrono::nanoseconds in_programs{};
  std::optional<Deadline> program_start;  ///< It stays set if the call is killed.
  bool has_shown_program = false;
  std::size_t output_sent = 0;
  std::size_t errors_sent = 0;
};

CallWatcher::CallWatcher(std::int64_t request, int frames)
    : request_(request), frames_(frames), start_(std::chrono::steady_clock::now()) {
  void* memory =
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw errno_error("share memory");
  progress_ = new (memory) Progress();
  watch_programs(this);
}

CallWatcher::~CallWatcher() {
  watch_programs(nullptr);
  munmap(progress_, sizeof(Progress));
}

void CallWatcher::program_starts(bool is_shown) {
  progress_->program_start = std::chrono::steady_clock::now();
  progress_->has_shown_program |= is_shown;
}

void CallWatcher::program_ends() {
  const Deadline now = std::chrono::steady_clock::now();
  progress_->in_programs += now - std::exchange(progress_->program_start, {}).value_or(now);
}

int CallWatcher::pass_on(const ProgramOutput& so_far) {
  if (frames_ < 0) return -1;
  for (;;) {
    pollfd room{frames_, POLLOUT, 0};
    if (poll(&room, 1, 0) <= 0) break;
    if (!send_piece("error", so_far.err, progress_->errors_sent) &&
        !send_piece("output", so_far.out, progress_->output_sent)) {
      break;
    }
  }
  const bool has_rest =
      progress_->output_sent < so_far.out.size() || progress_->errors_sent < so_far.err.size();
  return has_rest ? frames_ : -1;
}

data::List CallWatcher::times() const {
  const Deadline now = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds whole = now - start_;
  const auto in_programs = progress_->in_programs + (now - progress_->program_start.value_or(now));
  return {whole.count(), in_programs.count()};
}

void CallWatcher::pass_on_rest(const data::Dict& result) {
  if (frames_ < 0 || !progress_->has_shown_program) return;
  const auto send_rest = [&](const char* field, const data::Value& all, std::size_t& sent) {
    while (all.is_string() && send_piece(field, all.as_string(), sent)) {
    }
  };
  send_rest("output", result.get("stdout"), progress_->output_sent);
  send_rest("error", result.get("stderr"), progress_->errors_sent);
}

bool CallWatcher::send_piece(const char* field, std::string_view all, std::size_t& sent) const {
  // A pipe that has room takes so much at once. So no signal can leave half a frame in it.
  constexpr std::size_t largest_piece = PIPE_BUF - 128;
  if (sent >= all.size()) return false;
  const std::string_view piece = all.substr(sent, largest_piece);
  write_all(frames_, frame_of(data::Dict{{"id", request_}, {field, piece}}));
  sent += piece.size();
  return true;
}

}  // namespace drover::modules
