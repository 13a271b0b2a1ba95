#pragma once

#include "async/clock.hpp"
#include "support/hook_order.hpp"
#include "support/memory_disk.hpp"
#include "support/seeded_random.hpp"

namespace drover::simulation {

/// What one unit's charm has been through.
struct Charm {
  test::HookOrder order;
  std::optional<test::SeenHook> unfinished;  ///< It failed or was cut short, so it must come next.
  test::SeenHook last;
  int agent_of_last = 0;
  bool is_sure_to_lead = false;  ///< It is in a hook, which was told so.

  std::string word;  ///< Its config's, which it publishes in every relation.
  std::map<std::pair<std::string, std::string>, std::string> heard;  ///< By relation and unit;
  ///< with no unit, from the application.
};

/// What all machines share with the test.
struct Stage {
  async::Clock& clock;
  test::SeededRandom& random;
  bool has_faults = false;
  bool has_skipped_hooks = false;       ///< Something was removed by force, or has ended.
  std::map<std::string, Charm> charms;  ///< By unit.
  std::vector<std::string> story;       ///< Every hook and fault, for a failure's report.

  void tell(const std::string& line) {
    story.push_back(fmt::format("{} {}", clock.elapsed().count(), line));
  }
};

/// A machine on which every unit has the same charm, played by a coroutine that calls the real
/// hook tools. It fails the test when a hook comes out of order.
class Machine final : public test::MemoryDisk {
 public:
  explicit Machine(Stage& stage) : stage_(stage) {}

  Task<int> run(agent::Launch launch) override;

  /// The next hook comes from a new agent.
  void note_crash() { ++agent_; }

 private:
  Task<void> act(agent::Launch& launch, test::SeenHook hook, Charm& charm);
  Task<bool> leads(agent::Launch& launch, Charm& charm);

  Stage& stage_;
  int agent_ = 0;
  bool is_in_hook_ = false;
};

}  // namespace drover::simulation
