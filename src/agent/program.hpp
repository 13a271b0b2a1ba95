#pragma once

#include <string>
#include <vector>

namespace drover::agent {

/// `drover-agent FOLDER` runs the agent whose config is in that folder, and gives 0 only once its
/// machine is dead. Under a hook tool's name, the program is that tool.
int run_program(const std::vector<std::string>& argv);

}  // namespace drover::agent
