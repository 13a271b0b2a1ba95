#pragma once

#include <functional>
#include <string>

#include "async/clock.hpp"

namespace drover::api {

/// Both in PEM.
struct Identity {
  std::string certificate;
  std::string private_key;
};

/// The name in every controller's certificate. Clients check it, and not the address, since a
/// controller has a different address from each network.
constexpr const char* controller_host_name = "drover-controller";

/// It never expires: agents pin it, and one that was off for years must still get in.
Identity make_authority(Timestamp now = system_time());

/// It is good for a year.
Identity make_controller_identity(const Identity& authority, Timestamp now = system_time());

/// Gives the identity to show at this moment.
using IdentitySource = std::function<Identity()>;

/// Makes another whenever the last is 30 days old, or the clock has been put back behind it.
IdentitySource renewing_identity(Identity authority, const async::Clock& clock);

}  // namespace drover::api
