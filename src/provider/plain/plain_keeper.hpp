#pragma once

#include "provider/hosted/keeper.hpp"

namespace drover::provider {

constexpr const char* keep_plain_command = "--keep-plain-machine";

fs::path plain_agent_folder(const MachineFolder& machine);

/// Keeps the agent running, once it has a config and until it ends with status 0.
void keep_plain_machine(Keeper& keeper);

}  // namespace drover::provider
