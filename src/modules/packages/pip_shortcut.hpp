#pragma once

#include "modules/arguments.hpp"
#include "modules/packages/python_environment.hpp"

namespace drover::modules {

/// If it is certain that pip would change nothing, what to show as its output. `packages` are the
/// call's names, and `folder` is where pip would run.
std::optional<std::string> output_without_pip(const Arguments& args,
                                              std::vector<std::string> packages,
                                              const std::string& folder,
                                              const PythonEnvironment& environment);

}  // namespace drover::modules
