#pragma once

#include "agent/link/link.hpp"
#include "simulation/world/world.hpp"
#include "support/replay.hpp"

namespace drover::simulation {

/// Follows the model's events, and keeps comparing what they add up to with its status.
class Onlooker {
 public:
  struct Findings {
    test::Replay replay;
    int comparisons = 0;
  };

  /// Now and then it reads nothing for up to `longest_stall`.
  Onlooker(World& world, Duration longest_stall, Findings& findings);

  /// Runs until it is cancelled.
  Task<void> run();

 private:
  Task<void> follow_despite_losses();
  Task<void> follow(api::Client& client);

  /// Gives whether there were events.
  Task<bool> read(api::Client& client, std::uint64_t watcher, Duration patience);

  Stage& stage_;
  Duration longest_stall_;
  Findings& findings_;
  agent::Link link_;
};

}  // namespace drover::simulation
