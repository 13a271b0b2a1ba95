#pragma once

// The seam for the network: TLS WebSockets in the programs, queues in the simulator.

#include <functional>
#include <memory>
#include <string>

#include "async/task.hpp"

namespace drover::api {

/// Whole messages, in order, both ways. One task may receive while one other sends; cancelling
/// either ends the channel. Destroying it closes it. A lost connection throws `disconnected`.
class Channel {
 public:
  virtual ~Channel() = default;

  /// The accepting side calls this first, in the connection's own task, so that a slow peer
  /// holds up no other. A dialled channel has been through it already.
  virtual Task<void> handshake() = 0;

  /// Throws `limit` as soon as a message has more than `most_bytes`. The next call passes over the
  /// rest of it, so the other side can finish sending and read why it is refused.
  virtual Task<std::string> receive(std::size_t most_bytes) = 0;
  virtual Task<void> send(std::string message) = 0;
};

class Listener {
 public:
  virtual ~Listener() = default;
  virtual Task<std::unique_ptr<Channel>> accept() = 0;
};

/// Connects to one controller. Throws `disconnected` if it cannot be reached, and `denied` if
/// its certificate is not from the pinned authority.
using Dialer = std::function<Task<std::unique_ptr<Channel>>()>;

}  // namespace drover::api
