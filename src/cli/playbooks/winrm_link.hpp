#pragma once

#include "play/connection/connections.hpp"

namespace drover::cli {

/// For `play::RunReach::winrm`. It is here, since the agent links play/ and has no WinRM.
std::shared_ptr<play::WindowsRemote> link_over_winrm(const remote::WinrmTarget& target);

}  // namespace drover::cli
