#pragma once

#include <string>
#include <vector>

namespace drover::modules {

/// Whether `ansible_python_interpreter` leaves the choice to discovery, being empty or "auto".
bool leaves_python_open(std::string_view interpreter);

/// The command that `ansible_python_interpreter` gives, which need not exist. If that leaves it
/// open, the Python that Ansible would discover, or nothing.
std::vector<std::string> python_command(const std::string& interpreter);

}  // namespace drover::modules
