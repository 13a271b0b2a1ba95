#pragma once

#include "agent/link/link.hpp"
#include "simulation/world.hpp"
#include "support/replay.hpp"

namespace drover::simulation {

/// Follows the model's events, and keeps comparing what they add up to with its status.
class Onlooker {
 public:
  /// Now and then it reads nothing for up to `longest_stall`.
  Onlooker(World& world, Duration longest_stall);

  /// Runs until it is cancelled.
  Task<void> run();

  test::Replay replay;
  int comparisons = 0;

 private:
  Task<void> follow_despite_losses();
  Task<void> follow(api::Client& client);

  /// Gives whether there were events.
  Task<bool> read(api::Client& client, std::uint64_t watcher, Duration patience);

  Stage& stage_;
  Duration longest_stall_;
  agent::Link link_;
};

}  // namespace drover::simulation
