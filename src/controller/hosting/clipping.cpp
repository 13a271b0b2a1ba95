#include "controller/hosting/clipping.hpp"

#include <algorithm>

#include "wire/allowances.hpp"

namespace drover::controller {
namespace {

void clip_text(std::string& text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return;
  text = fmt::format("{}... ({} bytes are left out)", valid_utf8(text.substr(0, most_bytes)),
                     text.size() - most_bytes);
}

/// For what is shown as a part of a line, and must not pass for lines of others.
void clip_name(std::string& name) {
  constexpr std::size_t longest_name = 512;
  clip_text(name, longest_name);
  std::ranges::replace(name, '\n', ' ');
}

/// Sums of two then cannot overflow, and each can be printed.
void clip_time(std::int64_t& milliseconds) {
  milliseconds = std::clamp<std::int64_t>(milliseconds, 0, wire::latest_time);
}

/// Keeps the last ones, since a failure is at the end.
void clip_tasks(std::vector<wire::TaskRun>& tasks) {
  constexpr std::size_t most_bytes = 256 * 1024;
  std::size_t bytes = 0;
  auto first_kept = tasks.end();
  for (; first_kept != tasks.begin(); --first_kept) {
    wire::TaskRun& task = *std::prev(first_kept);
    clip_time(task.started);
    clip_time(task.duration_ms);
    bytes += encode(task).size();
    if (bytes > most_bytes) break;
  }
  tasks.erase(tasks.begin(), first_kept);
}

}  // namespace

wire::LogRecord clipped(wire::LogRecord record) {
  constexpr std::size_t longest_message = 32 * 1024;
  clip_time(record.time);
  clip_name(record.source);
  clip_text(record.message, longest_message);
  return record;
}

wire::HookRun clipped(wire::HookRun run) {
  constexpr std::size_t longest_output = 4096;
  clip_name(run.hook);
  clip_name(run.remote);
  clip_time(run.started);
  clip_time(run.duration_ms);
  run.output = wire::last_lines(run.output, longest_output);
  clip_tasks(run.tasks);
  return run;
}

wire::uniter::SetActivity clipped(wire::uniter::SetActivity request) {
  clip_name(request.activity);
  return request;
}

}  // namespace drover::controller
