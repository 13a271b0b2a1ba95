#include "cli/calls/waiting.hpp"

#include <algorithm>

#include "cli/output/progress.hpp"

namespace drover::cli {
namespace {

std::optional<std::int64_t> in_milliseconds(std::optional<Duration> duration) {
  return duration ? std::optional(duration->count()) : std::nullopt;
}

}  // namespace

Flag timeout_flag() {
  return {.names = "-t,--timeout", .value = "DURATION", .help = "give up after, say, 90s or 10m"};
}

Deadline::Deadline(const Invocation& call) : clock_(call.clock) {
  if (const auto timeout = call.arguments.duration("timeout")) end_ = clock_.elapsed() + *timeout;
}

std::optional<Duration> Deadline::left() const {
  if (!end_) return std::nullopt;
  return std::max(*end_ - clock_.elapsed(), 0ms);
}

Task<Json> Feed::next(std::optional<Duration> patience) const {
  std::vector<wire::WatchEvent> events = co_await model.call(
      wire::next, {.watchers = {watcher}, .wait_ms = in_milliseconds(patience)});
  if (events.empty()) co_return Json();
  if (events.front().ended) throw events.front().ended->error();
  co_return std::move(events.front().event);
}

Task<Feed> watch_progress(Connection& model) {
  const wire::WatchEvent first = co_await model.call(wire::client::watch, {.kind = "progress"});
  co_return Feed{model, first.watcher};
}

Task<wire::client::WaitResult> await_verdict(Invocation& call, Feed progress, Deadline deadline) {
  ProgressBoard board(call.console, call.console.error_is_terminal());
  const auto show = [&](const Json& batch) {
    if (!batch.is_null()) board.show(from_json<wire::client::Batch<wire::client::Progress>>(batch));
  };
  const auto follow = [&]() -> Task<void> {
    for (;;) show(co_await progress.next());
  };
  std::optional<wire::client::WaitResult> result;
  const auto wait = [&]() -> Task<void> {
    result = co_await await_verdict(progress.model, deadline);
    // The verdict may have overtaken the last news. That reaches `follow` during this round trip,
    // or else is its answer. It is refused if `follow` is waiting, and then nothing is left.
    auto rest = co_await async::attempt(progress.next(0ms));
    if (rest.ok()) show(rest.value());
  };
  auto outcome = co_await async::attempt(async::race(follow(), wait()));
  if (!result) outcome.value();  // A verdict stands even if the connection was lost after it.
  co_return result.value();
}

Task<wire::client::WaitResult> await_verdict(Connection& model, Deadline deadline) {
  return model.call(wire::client::wait, in_milliseconds(deadline.left()));
}

std::string obstacle_text(const wire::client::Obstacle& obstacle) {
  std::string text = fmt::format("{} {}\n", obstacle.entity, obstacle.reason);
  if (!trim(obstacle.output).empty()) text += indented(obstacle.output, "  | ");
  if (!obstacle.hint.empty()) text += fmt::format("  hint: {}\n", obstacle.hint);
  return indented(text, std::string(2 * static_cast<std::size_t>(obstacle.depth), ' '));
}

void check_settled(const wire::client::WaitResult& result, const std::string& hint) {
  if (result.verdict == wire::client::Verdict::settled) return;
  const bool timed_out = result.verdict == wire::client::Verdict::timed_out;
  std::string text =
      timed_out ? "timed out before the model settled\n" : "the model cannot settle\n";
  for (const wire::client::Obstacle& obstacle : result.obstacles)
    text += indented(obstacle_text(obstacle), "  ");
  throw Error(timed_out ? ErrorKind::timed_out : ErrorKind::failed, "{}", trim(text))
      .with_hint("{}", hint);
}

}  // namespace drover::cli
