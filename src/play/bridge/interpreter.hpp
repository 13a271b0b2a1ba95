#pragma once

#include "base/process.hpp"

namespace drover::play::bridge {

/// The command for the Python that has the user's Ansible: `DROVER_PYTHON`, or else that of the
/// first of Ansible's own programs on the PATH, or else `python3`. Empty if there is none.
std::vector<std::string> python_command(const Environment& environment);

bool has_ansible(const Environment& environment);

}  // namespace drover::play::bridge
