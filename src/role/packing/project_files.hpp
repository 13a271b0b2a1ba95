#pragma once

#include "role/packing/study.hpp"

namespace drover::role::packing {

/// The files and folders that a run may ask for by name, beside those that loading reads. The rest
/// of the user's project stays at home, since it may hold the secrets of other applications.
std::set<fs::path> named_files_of(const Study& study, bool needs_python);

}  // namespace drover::role::packing
