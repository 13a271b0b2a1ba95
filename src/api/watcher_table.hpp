#pragma once

#include <map>

#include "api/source.hpp"
#include "async/clock.hpp"
#include "wire/session_facades.hpp"

namespace drover::api {

/// One connection's watchers. Their ids mean nothing on another, and they end with it.
class WatcherTable {
 public:
  explicit WatcherTable(async::Clock& clock) : clock_(clock) {}

  /// Gives the new id, with the first event if there is one. Each watcher may hold a copy of what
  /// it watches, so only a few may have the same `watched`. Streams leave that empty.
  wire::WatchEvent add(std::shared_ptr<Source> source, const std::string& watched = "");

  Task<std::vector<wire::WatchEvent>> next(wire::Next request);

  /// An unknown id is no error, so stopping is repeatable.
  void stop(std::uint64_t id);

 private:
  struct Entry {
    std::shared_ptr<Source> source;
    std::size_t watched = 0;  ///< A hash, which is all that counting needs.
    bool awaited = false;
  };

  using Sources = std::vector<std::shared_ptr<Source>>;

  Sources begin_waiting(const wire::Next& request);
  std::vector<wire::WatchEvent> end_waiting(const wire::Next& request, const Sources& sources);
  void forget(std::uint64_t id);

  async::Clock& clock_;
  std::uint64_t next_id_ = 1;
  std::map<std::uint64_t, Entry> entries_;
  std::vector<std::size_t> watched_;  ///< Of all the entries, sorted.
};

}  // namespace drover::api
