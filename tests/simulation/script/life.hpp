#pragma once

#include "simulation/world/world.hpp"

namespace drover::simulation {

/// The least that a seed has of each.
constexpr int fewest_commands = 50;
constexpr std::size_t fewest_faults = 10;

/// Runs beside the model until that is about to be destroyed.
using Companion = std::function<Task<void>(World&)>;

/// Takes one model through its life: made, changed in two storms of faults, emptied in a third
/// and destroyed in a fourth. The seed decides everything.
Report simulate(std::uint64_t seed, const Companion& companion = nullptr);

/// Equal for two runs exactly if their stories are.
std::string digest_of(const Report& report);

/// One line. For a failure, it names the check, and a second has the command that replays it.
std::string verdict_on(std::uint64_t seed, const Report& report);

}  // namespace drover::simulation
