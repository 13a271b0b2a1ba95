#pragma once

#include "modules/module.hpp"
#include "modules/packages/python_environment.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

/// The pip that a call means.
struct PipProgram {
  std::vector<std::string> argv;
  std::string folder;                            ///< Where it runs.
  std::optional<PythonEnvironment> environment;  ///< None if its Python cannot be told.
};

/// Throws `not_found` if there is none.
PipProgram find_pip(const Arguments& args);

/// Absolute. Empty if the call has none.
std::string virtualenv_folder(const Arguments& args);

/// The command that makes it.
std::vector<std::string> virtualenv_command(const Arguments& args);

}  // namespace drover::modules
