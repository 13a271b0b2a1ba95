#pragma once

#include "agent/station/host.hpp"
#include "charm/archive.hpp"
#include "simulation/world/stage.hpp"
#include "support/hook_order.hpp"

namespace drover::simulation {

/// Two revisions each of `db`, whose units are peers and have storage; of `web`, which requires
/// it; and of `logs`, a subordinate of `web`.
const std::map<std::string, std::vector<charm::Archive>>& archives();

/// One run of a hook or an action. It marks all that it writes with its stamp, so that the checks
/// can tell from the store whose writes are in.
struct Run {
  int stamp = 0;
  std::string unit;
  bool has_written = false;
  std::vector<int> relations;       ///< Where it wrote its stamp.
  std::optional<int> port;          ///< It made this the unit's only one.
  std::optional<std::string> word;  ///< It read this from the config.
  bool has_succeeded = false;
};

/// What one unit's charm has been through.
struct Charm {
  test::HookOrder order;
  std::optional<test::SeenHook> unfinished;  ///< It failed or was cut short, so it must come next.
  std::string archive;                       ///< At its last `install` or `upgrade-charm`.
  std::set<std::string> storage;
  int durable_stamp = 0;  ///< Of the last run whose writes may no longer be lost.

  std::string word;                   ///< Its config's, which it publishes in every relation.
  std::optional<std::string> secret;  ///< What it last read of the user's.

  /// By relation and unit; with no unit, from the application.
  std::map<std::pair<std::string, std::string>, std::string> heard;

  /// It was told that it leads, which holds so long unless it has resigned or its machine is gone.
  Duration sure_to_lead_until{0};
  bool is_sure_in_this_hook = false;

  /// An application that is removed and deployed again is another, with a leader of its own.
  int incarnation = 0;
};

/// The charm of every unit, played by a coroutine that calls the real hook tools.
class Charms {
 public:
  explicit Charms(Stage& stage) : stage_(stage) {}

  Run& begin_run(const std::string& unit);
  const Run& run_with(const std::string& stamp) const { return runs_.at(std::stoi(stamp)); }

  /// Gives the exit status. An action has a `hook` of no kind.
  Task<int> play(agent::Launch& launch, test::SeenHook hook, Run& run);

  std::map<std::string, Charm> by_unit;
  std::string user_secret;  ///< Its id, once there is one.

  /// Whether a unit that is in no hook can have neither resigned nor lost its machine.
  std::function<bool(const std::string& unit)> keeps_its_lease;

 private:
  Task<void> act(agent::Launch& launch, test::SeenHook hook, Run& run);
  Task<bool> leads(agent::Launch& launch);
  Task<void> stamp_state(agent::Launch& launch, Run& run);
  Task<void> publish(agent::Launch& launch, Run& run);
  Task<void> move_port(agent::Launch& launch, Run& run);
  Task<void> listen(agent::Launch& launch, test::SeenHook hook);
  Task<void> read_user_secret(agent::Launch& launch);

  Stage& stage_;
  std::map<int, Run> runs_;
};

}  // namespace drover::simulation
