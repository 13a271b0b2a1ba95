#include "agent/link/watches.hpp"

namespace drover::agent {

Watches::~Watches() {
  if (!client_) return;
  std::vector<std::uint64_t> open;
  for (const auto& [watch, id] : ids_) open.push_back(id);
  client_->tell(wire::stop, open);
}

void Watches::add(const std::string& kind, const std::string& subject, int relation) {
  ids_.try_emplace({kind, subject, relation, owner_}, 0);
}

void Watches::drop(const std::string& kind, const std::string& subject, int relation) {
  const auto dropped = ids_.extract({kind, subject, relation, owner_});
  if (dropped && dropped.mapped() != 0) client_->tell(wire::stop, {dropped.mapped()});
}

Task<Watches::Events> Watches::wait(std::optional<Duration> limit) {
  return pull(
      {.acknowledge = true, .wait_ms = limit ? std::optional(limit->count()) : std::nullopt});
}

Task<Watches::Events> Watches::pull(wire::Next how) {
  for (;;) {
    if (!client_ || client_->is_lost()) {
      client_ = co_await link_.connection();
      for (auto& [watch, id] : ids_) id = 0;
    }
    auto events = co_await async::attempt(pull_once(how));
    if (!events.failed_with(ErrorKind::disconnected)) co_return std::move(events.value());
    co_await async::attempt(client_->until_lost());
  }
}

Task<Watches::Events> Watches::pull_once(wire::Next how) {
  // First events go to the worker before anything is acknowledged.
  Events events = co_await open_missing();
  if (!events.empty()) co_return events;

  std::map<std::uint64_t, wire::WatchRequest> by_id;
  for (const auto& [watch, id] : ids_) {
    by_id[id] = watch;
    how.watchers.push_back(id);
  }
  for (wire::WatchEvent& event : co_await client_->call(wire::next, std::move(how))) {
    if (event.ended) throw event.ended->error();
    events.push_back({by_id.at(event.watcher), std::move(event.event)});
  }
  co_return events;
}

Task<Watches::Events> Watches::open_missing() {
  std::vector<wire::WatchRequest> missing;
  for (const auto& [watch, id] : ids_) {
    if (id == 0) missing.push_back(watch);
  }
  Events events;
  if (missing.empty()) co_return events;

  auto outcomes = co_await client_->call_each(method_, missing);
  std::optional<Error> failure;
  for (std::size_t index = 0; index < missing.size(); ++index) {
    const wire::WatchRequest& watch = missing[index];
    Outcome<wire::WatchEvent>& outcome = outcomes[index];
    if (outcome.ok()) {
      ids_[watch] = outcome.value().watcher;
      events.push_back(
          {.watch = watch, .value = std::move(outcome.value().event), .is_first = true});
    } else if (outcome.failed_with(ErrorKind::denied) && watch.kind.starts_with("relation-")) {
      ids_.erase(watch);
      events.push_back({.watch = watch, .refused = true});
    } else {
      failure = outcome.error();
    }
  }
  if (failure) throw Error(*failure);
  co_return events;
}

}  // namespace drover::agent
