#pragma once

#include "system/support/status.hpp"

namespace drover::system {

/// What is wrong with the order of one unit's hooks, as `System::journal` gives them.
Words faults_in_order(const Words& journal);

}  // namespace drover::system
