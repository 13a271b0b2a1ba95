#pragma once

#include "async/child_process.hpp"
#include "async/clock.hpp"
#include "remote/winrm/wsman_client.hpp"

namespace drover::remote {

/// The remote shells on one host. Each runs one command at a time, and is kept for the next.
class WinrmShells {
 public:
  explicit WinrmShells(WinrmTarget target) : client_(std::move(target)) {}

  /// Opens a new shell in place of any that are idle, which shows that the host is there now.
  Task<void> open();

  /// Deletes those that are idle.
  Task<void> close();

  /// If this fails or is cancelled, the command is ended and its shell deleted.
  Task<int> run(std::string line, async::Streams streams);

 private:
  Task<std::string> create_shell();
  Task<void> start(WsmanCommandId& id, std::string line);
  Task<void> feed(const WsmanCommandId& id, const async::Streams& streams);
  Task<bool> send(const WsmanCommandId& id, std::string_view bytes);
  Task<int> receive(const WsmanCommandId& id, const async::Streams& streams);
  Task<void> release(WsmanCommandId id);
  Task<void> discard(WsmanCommandId id);

  WsmanClient client_;
  std::vector<std::string> idle_;
  async::SystemClock clock_;
};

}  // namespace drover::remote
