#pragma once

#include <optional>

#include "remote/http.hpp"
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
  Task<HttpResponse> post(std::string envelope);

 private:
  HttpRequest request_with(std::string body) const;
  Task<HttpResponse> post_in_session(std::string envelope);
  Task<HttpResponse> log_in_and_post(std::string envelope);

  const WinrmTarget& target_;
  HttpClient client_;
  std::optional<NtlmSession> session_;
};

}  // namespace drover::remote
