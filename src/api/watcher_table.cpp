#include "api/watcher_table.hpp"

#include "api/limits.hpp"

namespace drover::api {

wire::WatchEvent WatcherTable::add(std::shared_ptr<Source> source, const std::string& watched) {
  if (entries_.size() >= most_watchers) {
    throw Error(ErrorKind::limit, "a connection may have at most {} watchers", most_watchers);
  }
  if (alike_.contains(watched) && alike_.at(watched) >= most_watchers_alike) {
    throw Error(ErrorKind::limit, "a connection may have at most {} {}", most_watchers_alike,
                watched.empty() ? "streams" : "watchers of the same thing");
  }
  wire::WatchEvent first{.watcher = next_id_++};
  if (source->has_event()) first.event = source->take_json();
  entries_.emplace(first.watcher, std::make_shared<Entry>(Entry{std::move(source), watched}));
  ++alike_[watched];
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
      forget(id);
    } else if (source.has_event()) {
      events.push_back({.watcher = id, .event = source.take_json()});
    }
  }
  co_return events;
}

void WatcherTable::stop(std::uint64_t id) {
  if (!entries_.contains(id)) return;
  entries_.at(id)->source->end(Error(ErrorKind::interrupted, "the watcher was stopped"));
  forget(id);
}

void WatcherTable::forget(std::uint64_t id) {
  const auto gone = entries_.extract(id);
  if (gone && --alike_.at(gone.mapped()->watched) == 0) alike_.erase(gone.mapped()->watched);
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
