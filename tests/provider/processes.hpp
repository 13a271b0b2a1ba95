#pragma once

// The processes of machines that are on this host.

#include "async/loop.hpp"
#include "provider/hosted/machine_folder.hpp"

namespace drover::provider {

/// The keeper and all below it.
std::vector<pid_t> processes_in(const MachineFolder& machine);

void kill_and_await(pid_t process);

/// A zombie is not running.
bool is_running(pid_t process);

std::string name_of_process(pid_t process);

}  // namespace drover::provider
