#pragma once

#include "provider/hosted/machine_folder.hpp"

namespace drover::provider {

/// A machine's own cgroup. It is at the top of the v2 tree, so that the machine does not end with
/// the login session or the service that the controller ran in.
fs::path cgroup_of(const MachineFolder& machine);

/// Makes it if need be, and moves this process in.
void join_cgroup(const fs::path& cgroup);

/// Kills all that is in or below it, blocks until that has ended, and removes it. A missing one
/// is no error.
void remove_cgroup(const fs::path& cgroup);

}  // namespace drover::provider
