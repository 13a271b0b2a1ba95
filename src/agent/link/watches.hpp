#pragma once

#include "agent/link/link.hpp"
#include "wire/agent_facades.hpp"

namespace drover::agent {

/// One worker's watchers, which are opened again on each new connection.
class Watches {
 public:
  struct Event {
    wire::WatchRequest watch;
    Json value;
    bool is_first = false;  ///< It holds the whole present state, and replaces what was known.
    bool refused = false;   ///< The relation has gone, so the watcher was dropped.
  };
  using Events = std::vector<Event>;

  Watches(Link& link, wire::WatchMethod method, std::string owner)
      : link_(link), method_(method), owner_(std::move(owner)) {}
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;
  ~Watches();

  /// Adding one that is there, or dropping one that is not, does nothing.
  void add(const std::string& kind, const std::string& subject, int relation = 0);
  void drop(const std::string& kind, const std::string& subject, int relation);

  /// The events that are pending now.
  Task<Events> poll() { return pull({.acknowledge = false, .wait_ms = 0}); }

  /// Says that all work on the events so far is committed, and waits for more.
  Task<Events> wait(std::optional<Duration> limit = std::nullopt);

  /// Waits for more, and says nothing of the work.
  Task<Events> wait_unfinished() { return pull({.acknowledge = false}); }

 private:
  Task<Events> pull(wire::Next how);
  Task<Events> pull_once(wire::Next how);
  Task<Events> open_missing();

  Link& link_;
  wire::WatchMethod method_;
  std::string owner_;
  std::shared_ptr<api::Client> client_;
  std::map<wire::WatchRequest, std::uint64_t> ids_;  ///< 0 while it is not open.
};

}  // namespace drover::agent
