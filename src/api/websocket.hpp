#pragma once

#include "api/certificates.hpp"
#include "api/channel.hpp"

namespace drover::api {

struct Listening {
  std::unique_ptr<Listener> listener;
  std::string address;  ///< With the port that was chosen, if 0 was asked for.
};

// Addresses are "IP:port", with an IPv6 address in brackets. Names are not resolved: a static
// program cannot do that safely.

Listening listen_websocket(const std::string& address, const Identity& identity);

/// Asks for the identity at each connection.
Listening listen_websocket(const std::string& address, IdentitySource identity);

/// Trusts `ca_certificate` and nothing else.
Dialer websocket_dialer(const std::string& address, const std::string& ca_certificate);

}  // namespace drover::api
