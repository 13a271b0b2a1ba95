#pragma once

#include "base/files.hpp"
#include "modules/system/programs.hpp"

namespace drover::modules {

// TCP, with addresses in figures, of IPv4 or IPv6.

/// Empty if nothing there has accepted by the deadline, and `errno` says why.
Descriptor connect_to_port(const std::string& address, int port, Deadline deadline);

/// Appends what arrives next. False if the other side has closed, or at the deadline.
bool receive_more(const Descriptor& socket, std::string& text, Deadline deadline);

/// "ESTABLISHED" and the others, in the order of the kernel's numbers.
std::vector<std::string> tcp_state_names();

/// Whether this host has a connection in one of the states, to the port at one of its `addresses`
/// (where 0.0.0.0 and :: stand for all), from a peer that is not `excluded`.
bool has_connections(const std::vector<std::string>& addresses, int port,
                     const std::vector<std::string>& states,
                     const std::vector<std::string>& excluded);

}  // namespace drover::modules
