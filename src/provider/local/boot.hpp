#pragma once

#include <optional>

#include "provider/hosted/machine_folder.hpp"

namespace drover::provider {

/// Starts systemd as the machine's first process, and blocks until it takes commands, which is
/// well before it has started every service. Only a keeper calls this.
pid_t boot_machine(const MachineFolder& machine, const fs::path& home, int network);

/// The machine's systemd, if it runs.
std::optional<pid_t> init_of(const MachineFolder& machine);

}  // namespace drover::provider
