#pragma once

#include "agent/station/host.hpp"

namespace drover::agent {

/// This machine's IPv4 addresses, but for those of the loopback interface.
std::vector<std::string> machine_addresses();

/// The interface whose IPv4 subnet holds the address. Its fields are empty if there is none.
Interface interface_holding(const std::string& address);

}  // namespace drover::agent
