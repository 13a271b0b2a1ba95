// The `meta` actions of a `Batch`.

#include <algorithm>

#include "data/python.hpp"
#include "play/strategy/batch.hpp"

namespace drover::play {
namespace {

/// The others concern the whole batch, and the first host's `when` decides for all.
bool is_meta_for_each_host(const std::string& action) {
  return action == "flush_handlers" || action == "end_host" || action == "end_role" ||
         action == "reset_connection";
}

Notice meta_notice(const std::string& text) {
  return {.kind = Notice::Kind::plain, .text = "META: " + text, .verbosity = 2};
}

}  // namespace

Task<void> Batch::run_meta(Move& move) {
  const playbook::TaskSpec& task = *move.task;
  if (task.is_implicit) {
    for (Host* host : move.hosts) co_await flush_handlers(*host);
    co_return;
  }
  const std::string action = data::to_str(task.arguments.get("_raw_params"));
  Host& first = *move.hosts.front();
  move.label = label_for(first, task);
  co_await options().send(TaskStarted{.task = move.label});

  if (is_meta_for_each_host(action)) {
    for (Host* host : move.hosts) {
      if (!co_await meta_applies(*host, move, action)) continue;
      const std::string done = co_await meta_for_host(*host, move, action);
      co_await options().send(meta_notice(done));
    }
    co_return;
  }
  if (co_await meta_applies(first, move, action)) {
    const std::string done = meta_for_all(action);
    first.walk.advance();
    co_await options().send(meta_notice(done));
  }
  for (Host* host : move.hosts) {
    if (host != &first) host->walk.advance();
  }
}

/// If it does not, this has moved the host on.
Task<bool> Batch::meta_applies(Host& host, Move& move, const std::string& action) {
  TaskEnded ended;
  ended.task = move.label;
  ended.host = host.name;
  try {
    const SharedVariables variables = variables_for(host, *move.task);
    const jinja::Templar templar(stage_.context.engine, *variables);
    const auto holds = [&](const data::Value& condition) { return templar.holds(condition); };
    if (std::ranges::all_of(move.task->when, holds)) co_return true;
  } catch (const Error& error) {
    ended.error = move.task->explain(error);
  }

  if (ended.error) {
    ended.ending = Ending::failed;
    ended.result = {{"changed", false}, {"failed", true}, {"msg", ended.error->message()}};
    record_failure(host, move, ended.result);
  } else {
    const std::string reason = fmt::format(
        "{} conditional evaluated to False, continuing execution for {}", action, host.name);
    ended.ending = Ending::skipped;
    ended.result = {{"msg", action}, {"skip_reason", reason}};
    host.walk.advance();
    co_await options().send(meta_notice(reason));
  }
  co_await options().send(std::move(ended));
  co_return false;
}

Task<void> Batch::flush_handlers(Host& host) {
  const std::vector<std::string> notifications = std::exchange(host.notifications, {});
  for (const std::string& notification : notifications)
    co_await notify_handlers(host, notification);
  host.walk.flush(handlers_.in_order());
}

Task<std::string> Batch::meta_for_host(Host& host, const Move& move, const std::string& action) {
  if (action == "flush_handlers") {
    co_await flush_handlers(host);
    co_return "triggered running handlers for " + host.name;
  }
  if (action == "end_host") {
    host.walk.end();
    co_return "ending play for " + host.name;
  }
  if (action == "end_role") {
    host.walk.end_role(*move.task->role);
    co_return fmt::format("ending role {} for {}", move.task->role->role->name, host.name);
  }
  co_await stage_.context.connections.reset(host.name);
  host.walk.advance();
  co_return "reset connection";
}

std::string Batch::meta_for_all(const std::string& action) {
  if (action == "end_play" || action == "end_batch") {
    for (Host& host : hosts_) host.walk.end();
    if (action == "end_batch") return "ending batch";
    if (sequel_ == Sequel::next_batch) sequel_ = Sequel::next_play;
    return "ending play";
  }
  if (action == "clear_facts") {
    for (const std::string& name : members_) stage_.variables.memory_of(name).clear_facts();
    return "facts cleared";
  }
  if (action == "clear_host_errors") {
    for (const std::string& name : members_) {
      stage_.standing.failed.erase(name);
      stage_.standing.unreachable.erase(name);
    }
    for (Host& host : hosts_) host.walk.clear_failure();
    sequel_ = Sequel::next_batch;
    update_play_magic();
    return "cleared host errors";
  }
  if (action == "refresh_inventory") {
    options().inventory.refresh();
    for (Host& host : hosts_) {
      host.facts_behind_files = -1;
      if (!options().inventory.has_host(host.name)) host.walk.end();
    }
    return "inventory successfully refreshed";
  }
  return "noop";
}

}  // namespace drover::play
