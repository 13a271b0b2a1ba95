#include "api/watcher_table.hpp"

#include <algorithm>

#include "api/limits.hpp"

namespace drover::api {

wire::WatchEvent WatcherTable::add(std::shared_ptr<Source> source, const std::string& watched) {
  if (entries_.size() >= most_watchers) {
    throw Error(ErrorKind::limit, "a connection may have at most {} watchers", most_watchers);
  }
  const std::size_t hash = std::hash<std::string>()(watched);
  const auto alike = std::ranges::equal_range(watched_, hash);
  if (alike.size() >= most_watchers_alike) {
    throw Error(ErrorKind::limit, "a connection may have at most {} {}", most_watchers_alike,
                watched.empty() ? "streams" : "watchers of the same thing");
  }
  wire::WatchEvent first{.watcher = next_id_++};
  if (source->has_event()) first.event = source->take_json();
  entries_.emplace(first.watcher, Entry{std::move(source), hash});
  watched_.insert(alike.end(), hash);
  return first;
}

Task<std::vector<wire::WatchEvent>> WatcherTable::next(wire::Next request) {
  const Sources held = begin_waiting(request);
  std::vector<Source*> sources(held.size());
  std::ranges::transform(held, sources.begin(), [](const auto& source) { return source.get(); });

  // Only the connection's end cancels these waits, and then `awaited` no longer matters.
  if (!request.wait_ms) {
    co_await until_any_ready(std::move(sources));
  } else if (*request.wait_ms > 0) {
    const Duration limit = std::min<Duration>(Duration(*request.wait_ms), 24h * 365);
    co_await until_any_ready(sources, clock_, limit);
  }
  co_return end_waiting(request, held);
}

auto WatcherTable::begin_waiting(const wire::Next& request) -> Sources {
  if (request.watchers.empty()) throw Error(ErrorKind::invalid, "no watchers are named");
  Sources sources;
  sources.reserve(request.watchers.size());
  for (const std::uint64_t id : request.watchers) {
    const auto found = entries_.find(id);
    if (found == entries_.end()) throw Error(ErrorKind::not_found, "watcher {} not found", id);
    if (found->second.awaited) {
      throw Error(ErrorKind::refused, "another call is waiting on watcher {}", id);
    }
    sources.push_back(found->second.source);
  }
  for (const std::uint64_t id : request.watchers) {
    Entry& entry = entries_.at(id);
    if (request.acknowledge) entry.source->acknowledge();
    entry.awaited = true;
  }
  return sources;
}

std::vector<wire::WatchEvent> WatcherTable::end_waiting(const wire::Next& request,
                                                        const Sources& sources) {
  std::vector<wire::WatchEvent> events;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::uint64_t id = request.watchers[index];
    Source& source = *sources[index];
    if (const auto entry = entries_.find(id); entry != entries_.end())
      entry->second.awaited = false;
    if (source.ending() != nullptr) {
      events.push_back({.watcher = id, .ended = wire::Fault::of(*source.ending())});
      forget(id);
    } else if (source.has_event()) {
      events.push_back({.watcher = id, .event = source.take_json()});
    }
  }
  return events;
}

void WatcherTable::stop(std::uint64_t id) {
  if (!entries_.contains(id)) return;
  entries_.at(id).source->end(Error(ErrorKind::interrupted, "the watcher was stopped"));
  forget(id);
}

void WatcherTable::forget(std::uint64_t id) {
  const auto gone = entries_.extract(id);
  if (gone) watched_.erase(std::ranges::lower_bound(watched_, gone.mapped().watched));
}

}  // namespace drover::api
