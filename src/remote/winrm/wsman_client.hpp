#pragma once

#include <vector>

#include "remote/winrm/wsman_connection.hpp"
#include "remote/winrm/wsman_messages.hpp"

namespace drover::remote {

/// Asks one host's WS-Management service. Requests may run side by side.
class WsmanClient {
 public:
  explicit WsmanClient(WinrmTarget target) : target_(std::move(target)) {}
  WsmanClient(const WsmanClient&) = delete;
  WsmanClient& operator=(const WsmanClient&) = delete;

  /// A fault is an answer. Without one it throws `denied` for a login or a certificate that is
  /// refused, `invalid` for settings that cannot work, and otherwise `disconnected`.
  Task<WsmanAnswer> ask(WsmanRequest request);

  /// "cannot ACTION on HOST: ...", with what the user can do.
  Error error_for(const WsmanFault& fault, std::string_view action) const;

  const std::string& host() const { return target_.address; }

  void close_connections() { idle_.clear(); }

 private:
  WinrmTarget target_;
  std::vector<std::unique_ptr<WsmanConnection>> idle_;
  SecureRandom random_;
};

}  // namespace drover::remote
