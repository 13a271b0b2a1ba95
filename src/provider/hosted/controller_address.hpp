#pragma once

#include <string>

namespace drover::provider {

/// Where the controller listens, as "host:port", taken apart.
struct ControllerAddress {
  explicit ControllerAddress(const std::string& address);

  /// Whether it listens on every address of the host.
  bool is_wildcard() const { return host == "0.0.0.0" || host == "[::]"; }

  bool is_loopback() const { return host.starts_with("127.") || host == "[::1]"; }

  /// The host, without the brackets of IPv6.
  std::string ip() const { return host.starts_with('[') ? host.substr(1, host.size() - 2) : host; }

  std::string with_host(const std::string& other) const { return other + ":" + port; }

  /// Likewise, with the brackets that IPv6 needs.
  std::string with_ip(const std::string& other) const;

  /// What agents dial when the option `controller-address` is `given`. Throws `invalid` unless that
  /// is an IP address, with or without a port.
  std::string as_stated(const std::string& given) const;

  std::string host;
  std::string port;
};

}  // namespace drover::provider
