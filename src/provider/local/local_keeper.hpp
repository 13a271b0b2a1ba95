#pragma once

#include "provider/hosted/keeper.hpp"

namespace drover::provider {

constexpr const char* keep_local_command = "--keep-local-machine";

/// Boots the machine, and keeps its systemd and its slirp4netns running. `home` is hidden from it.
void keep_local_machine(Keeper& keeper, const fs::path& home);

}  // namespace drover::provider
