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

  /// Gives the new id, with the first event if there is one.
  wire::WatchEvent add(std::shared_ptr<Source> source);

  Task<std::vector<wire::WatchEvent>> next(wire::Next request);

  /// An unknown id is no error, so stopping is repeatable.
  void stop(std::uint64_t id);

 private:
  struct Entry {
    std::shared_ptr<Source> source;
    bool awaited = false;
  };

  std::vector<std::shared_ptr<Entry>> look_up(const std::vector<std::uint64_t>& ids) const;

  async::Clock& clock_;
  std::uint64_t next_id_ = 1;
  std::map<std::uint64_t, std::shared_ptr<Entry>> entries_;
};

}  // namespace drover::api
