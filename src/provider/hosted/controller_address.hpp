#pragma once

#include <string>

namespace drover::provider {

/// Where the controller listens, as "host:port", taken apart.
struct ControllerAddress {
  explicit ControllerAddress(const std::string& address);

  /// Whether it listens on every address of the host.
  bool is_wildcard() const { return host == "0.0.0.0" || host == "[::]"; }

  std::string with_host(const std::string& other) const { return other + ":" + port; }

  std::string host;
  std::string port;
};

}  // namespace drover::provider
