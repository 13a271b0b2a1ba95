#include "agent/link/log_sender.hpp"

#include "base/log.hpp"

namespace drover::agent {

Task<void> LogSender::run() {
  for (;;) {
    while (queue_.empty()) co_await changed_.wait();
    queued_bytes_ = 0;
    if (lost_ > 0) {
      say(machine_, wire::LogLevel::warning,
          fmt::format("{} lines were lost, since they came faster than they could be sent",
                      std::exchange(lost_, 0)));
    }
    const std::uint64_t last = written_;
    const auto outcome = co_await async::attempt(
        link_.call(wire::machiner::log, {machine_, std::exchange(queue_, {})}));
    if (!outcome.ok()) log_warning("cannot send the log: {}", outcome.error().message());
    delivered_ = last;
    changed_.notify();
  }
}

void LogSender::write(const std::string& entity, wire::LogLevel level, const std::string& source,
                      std::string_view message) {
  constexpr std::size_t most_queued = std::size_t{4} * 1024 * 1024;
  if (queued_bytes_ > most_queued) {
    ++lost_;
    return;
  }
  queue_.push_back({clock_.now(), entity, level, source, valid_utf8(message)});
  queued_bytes_ += sizeof(wire::LogRecord) + message.size();
  ++written_;
  changed_.notify();
}

void LogSender::say(const std::string& entity, wire::LogLevel level, const std::string& message) {
  if (level >= wire::LogLevel::warning) log_line(to_upper(name_of(level)), entity + ": " + message);
  write(entity, level, wire::agent_log_source, message);
}

Task<void> LogSender::flush() {
  const std::uint64_t last = written_;
  while (delivered_ < last) co_await changed_.wait();
}

}  // namespace drover::agent
