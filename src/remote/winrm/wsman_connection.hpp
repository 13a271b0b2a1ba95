#pragma once

#include <optional>

#include "async/http.hpp"
#include "remote/winrm/ntlm.hpp"
#include "remote/winrm/winrm_target.hpp"

namespace drover::remote {

std::string winrm_url(const WinrmTarget& target);

/// One HTTP connection to WinRM, which logs in when it has to. It takes one request at a time, and
/// is of no use after one has thrown.
class WsmanConnection {
 public:
  explicit WsmanConnection(const WinrmTarget& target);

  /// The envelope reaches the service at most once. The answer's body is given decrypted.
  Task<async::HttpResponse> post(std::string envelope);

 private:
  async::HttpRequest request_with(std::string body) const;
  Task<async::HttpResponse> post_in_session(std::string envelope);
  Task<async::HttpResponse> log_in_and_post(std::string envelope);

  const WinrmTarget& target_;
  async::HttpClient client_;
  std::optional<NtlmSession> session_;
};

}  // namespace drover::remote
