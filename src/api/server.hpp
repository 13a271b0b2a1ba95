#pragma once

#include <functional>

#include "api/channel.hpp"
#include "api/limits.hpp"

namespace drover::api {

/// What stands behind one connection.
struct Service {
  /// Until this is true, calls are taken one at a time, and only small ones.
  std::function<bool()> is_logged_in;
  std::function<Task<wire::Reply>(wire::Request)> answer;

  std::size_t most_bytes = most_bytes_in_flight;
};

/// Answers calls, side by side, until the connection is lost. Then it cancels those in flight and
/// throws `disconnected`.
Task<void> serve(Channel& channel, Service service);

}  // namespace drover::api
