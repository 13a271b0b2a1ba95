#pragma once

#include "base/files.hpp"

namespace drover::modules {

/// Answers frames on the standard input and output until the input ends. Then it stops what it
/// was running, and removes its uploads from `scratch`.
void serve_frames(const fs::path& scratch);

}  // namespace drover::modules
