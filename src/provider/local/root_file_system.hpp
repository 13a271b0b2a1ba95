#pragma once

#include "provider/hosted/machine_folder.hpp"
#include "provider/local/identity_layer.hpp"

namespace drover::provider {

/// Gives this process a mount namespace of its own, with the machine's files as its root. It must
/// be in the machine's other namespaces already, since /proc and /sys show the mounter's.
void enter_root_file_system(const MachineFolder& machine, const Identity& identity);

}  // namespace drover::provider
