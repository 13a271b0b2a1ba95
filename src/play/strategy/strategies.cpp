// Which hosts of a `Batch` step next.

#include <algorithm>

#include "play/strategy/batch.hpp"

namespace drover::play {

/// The hosts whose next task is the earliest in the play.
Batch::Hosts Batch::foremost() {
  Hosts first;
  for (Host& host : hosts_) {
    if (!host.walk.next()) continue;
    const auto order =
        first.empty() ? std::strong_ordering::less : host.walk.compare(first.front()->walk);
    if (order < 0) first.clear();
    if (first.empty() || (order == 0 && host.walk.next() == first.front()->walk.next())) {
      first.push_back(&host);
    }
  }
  return first;
}

Task<void> Batch::run_in_lockstep() {
  for (Hosts hosts = foremost(); !hosts.empty(); hosts = foremost()) {
    Move move{.task = hosts.front()->walk.next(), .hosts = hosts};
    co_await take(move);
    if (move.has_failure) {
      spread_fatal_failure(move);
      update_play_magic();
    }
    if (has_too_many_failures()) {
      for (const Host& host : hosts_) stage_.standing.failed.insert(host.name);
      sequel_ = Sequel::stop;
      co_return co_await options().send(NoHostsLeft{});
    }
    co_await async::yield();
  }
}

/// Under `any_errors_fatal` or `run_once`, all hosts fail with the one that did. Each may still be
/// rescued.
void Batch::spread_fatal_failure(const Move& move) {
  const bool is_fatal = flag_for(*move.hosts.front(), *move.task, "any_errors_fatal",
                                 options().settings.any_errors_fatal);
  for (Host& host : hosts_) {
    const bool is_spared = std::exchange(host.has_just_failed, false) ||
                           stage_.standing.is_out(host.name) || !host.walk.next();
    if ((is_fatal || move.is_once) && !is_spared) fail(host);
    if (is_fatal && stage_.standing.failed.contains(host.name)) sequel_ = Sequel::stop;
  }
}

/// A failed host counts once it is through its `always` sections, so that those still run.
bool Batch::has_too_many_failures() {
  const auto most = script_.plan.max_fail_percentage;
  if (!most) return false;
  const auto failures = std::ranges::count_if(hosts_, [&](Host& host) {
    return !host.walk.next() && stage_.standing.failed.contains(host.name);
  });
  return static_cast<double>(failures) * 100 > *most * static_cast<double>(members_.size());
}

Task<void> Batch::walk_alone(Host& host) {
  while (const SharedTask task = host.walk.next()) {
    Move move{.task = task, .hosts = {&host}};
    co_await take(move);
    if (move.has_failure) {
      if (flag_for(host, *task, "any_errors_fatal", options().settings.any_errors_fatal)) {
        options().warn("any_errors_fatal has an effect only under the linear strategy");
      }
      update_play_magic();
    }
    co_await async::yield();
  }
}

/// Under `free` all hosts walk at once, and share the forks task by task. Under `host_pinned` a
/// host keeps its fork until it is through the play.
Task<void> Batch::run_freely() {
  if (script_.plan.max_fail_percentage) {
    options().warn("max_fail_percentage has an effect only under the linear strategy");
  }
  std::size_t started = 0;
  const auto walk_hosts = [&]() -> Task<void> {
    while (started < hosts_.size()) co_await walk_alone(hosts_[started++]);
  };
  const bool is_pinned = script_.plan.strategy == Strategy::host_pinned;
  std::vector<Task<void>> walkers(is_pinned ? std::min(forks(), hosts_.size()) : hosts_.size());
  std::ranges::generate(walkers, std::ref(walk_hosts));
  co_await async::run_all(std::move(walkers));
}

/// Hosts that must wait for a fork connect meanwhile. Only a first task that is sure to run shows
/// that a host is to be reached now: any other might start that host, or change its address.
void Batch::open_ahead() {
  for (std::size_t index = forks(); index < hosts_.size(); ++index) {
    Host& host = hosts_[index];
    SharedTask task = host.walk.next();
    if (task && task->action == "meta" && task->is_implicit) {
      Walk scout = host.walk;
      scout.begin();
      scout.advance();
      task = scout.next();
    }
    if (!task || task->action == "meta" || is_stepping_) continue;
    if (!task->when.empty() || task->loop || task->keyword("run_once") != nullptr) continue;
    const Move move{.task = task, .hosts = {&host}};
    if (const auto route = route_ahead(stage_.context, assignment_for(host, move))) {
      stage_.context.connections.open_ahead(*route);
    }
  }
}

}  // namespace drover::play
