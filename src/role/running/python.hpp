#pragma once

// What a role with Python plugins needs on its machine.

#include "role/running/situation.hpp"

namespace drover::role {

fs::path bridge_home(const Installed& charm);

/// Writes the bridge's Python there, and tells Ansible where the role's collections are.
void prepare_bridge(const Installed& charm);

/// A playbook that installs ansible-core, if the role needs it and the machine may be given it.
std::optional<fs::path> ansible_installer(const Installed& charm);

}  // namespace drover::role
