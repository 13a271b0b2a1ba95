#pragma once

#include <string>

namespace drover::api {

/// Both in PEM.
struct Identity {
  std::string certificate;
  std::string private_key;
};

/// The name in every controller's certificate. Clients check it, and not the address, since a
/// controller has a different address from each network.
constexpr const char* controller_host_name = "drover-controller";

Identity make_authority();
Identity make_controller_identity(const Identity& authority);

}  // namespace drover::api
