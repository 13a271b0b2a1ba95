#pragma once

#include <string>
#include <vector>

namespace drover::modules {

// A static program cannot call `getaddrinfo`, which loads the host's NSS modules.

/// An address is its own. A name is looked up in /etc/hosts, and else by `getent`, within
/// `seconds`.
std::vector<std::string> addresses_of(const std::string& host, int seconds);

/// The full name that this text of /etc/hosts gives the host, or else the name itself.
std::string qualified_name(const std::string& host, std::string_view hosts_file);

}  // namespace drover::modules
