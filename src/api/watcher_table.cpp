#include "api/watcher_table.hpp"

namespace drover::api {

wire::WatchEvent WatcherTable::add(std::shared_ptr<Source> source) {
  constexpr std::size_t most_watchers = 100'000;
  if (entries_.size() >= most_watchers) {
    throw Error(ErrorKind::limit, "a connection may have at most {} watchers", most_watchers);
  }
  wire::WatchEvent first{.watcher = next_id_++};
  if (source->has_event()) first.event = source->take_json();
  entries_.emplace(first.watcher, std::make_shared<Entry>(Entry{std::move(source)}));
  return first;
}

Task<std::vector<wire::WatchEvent>> WatcherTable::next(wire::Next request) {
  const std::vector<std::shared_ptr<Entry>> entries = look_up(request.watchers);
  std::vector<Source*> sources;
  for (const auto& entry : entries) {
    if (request.acknowledge) entry->source->acknowledge();
    entry->awaited = true;
    sources.push_back(entry->source.get());
  }

  // Only the connection's end cancels these waits, and then `awaited` no longer matters.
  if (!request.wait_ms) {
    co_await until_any_ready(sources);
  } else if (*request.wait_ms > 0) {
    const Duration limit = std::min<Duration>(Duration(*request.wait_ms), 24h * 365);
    co_await async::within(clock_, limit, until_any_ready(sources));
  }

  std::vector<wire::WatchEvent> events;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::uint64_t id = request.watchers[index];
    Source& source = *sources[index];
    entries[index]->awaited = false;
    if (source.ending()) {
      events.push_back({.watcher = id, .ended = wire::Fault::of(*source.ending())});
      entries_.erase(id);
    } else if (source.has_event()) {
      events.push_back({.watcher = id, .event = source.take_json()});
    }
  }
  co_return events;
}

void WatcherTable::stop(std::uint64_t id) {
  const auto stopped = entries_.extract(id);
  if (!stopped) return;
  stopped.mapped()->source->end(Error(ErrorKind::interrupted, "the watcher was stopped"));
}

auto WatcherTable::look_up(const std::vector<std::uint64_t>& ids) const
    -> std::vector<std::shared_ptr<Entry>> {
  if (ids.empty()) throw Error(ErrorKind::invalid, "no watchers are named");
  std::vector<std::shared_ptr<Entry>> entries;
  for (const std::uint64_t id : ids) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) throw Error(ErrorKind::not_found, "watcher {} not found", id);
    if (found->second->awaited) {
      throw Error(ErrorKind::refused, "another call is waiting on watcher {}", id);
    }
    entries.push_back(found->second);
  }
  return entries;
}

}  // namespace drover::api
