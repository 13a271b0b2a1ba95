#pragma once

#include "agent/hooks/remote_state.hpp"
#include "agent/link/watches.hpp"

namespace drover::agent {

/// Keeps a unit's remote state up to date. It changes only inside these calls, so it stands
/// still while a hook runs.
class Observer {
 public:
  Observer(Link& link, const std::string& machine, std::string unit);

  RemoteState& remote() { return remote_; }

  /// Takes in all that is pending.
  Task<void> catch_up();

  /// Says that the unit has nothing left to do, and waits for news.
  Task<void> rest(std::optional<Duration> limit);

  /// Waits for news with work left undone.
  Task<void> stall();

  /// The unit itself has changed what its view shows.
  void doubt_view() { view_is_stale_ = true; }

  std::vector<wire::ExecCommand> take_commands() { return std::exchange(commands_, {}); }

 private:
  /// Returns whether these are first events, behind which others may be pending.
  bool absorb(const Watches::Events& events);
  void watch_live_relations();

  Link& link_;
  std::string unit_;
  Watches watches_;
  RemoteState remote_;
  std::set<int> watched_relations_;
  std::vector<wire::ExecCommand> commands_;
  bool view_is_stale_ = true;
  bool wait_has_taken_all_ = false;  ///< So to ask again at once would waste a round trip.
};

}  // namespace drover::agent
