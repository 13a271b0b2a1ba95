#pragma once

// The rules for scripts that every communicator follows.

#include <string>

#include "base/random.hpp"

namespace drover::remote {

/// Replaces each `%RAND%` with text that nobody on the machine can guess.
std::string fill_script_path(std::string pattern, Random& random);

/// Adds `#!/bin/sh` unless the script names an interpreter, and undoes what editors on Windows do.
std::string with_interpreter(std::string script);

}  // namespace drover::remote
