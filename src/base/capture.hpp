#pragma once

// For short programs that the caller has to wait for anyway. All of this blocks.

#include "base/process.hpp"

namespace drover {

struct Captured {
  int status = 0;
  std::string output;
};

/// Runs the program to its end. `files.output` is not used.
Captured capture_output(const Command& command, StandardFiles files);

/// A file with no name, which is never on a disk: for a program's input.
Descriptor memory_file(std::string_view bytes);

}  // namespace drover
