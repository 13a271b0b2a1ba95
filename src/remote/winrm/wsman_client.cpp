#include "remote/winrm/wsman_client.hpp"

#include "base/text.hpp"

namespace drover::remote {
namespace {

constexpr std::string_view unencrypted_winrm_advice =
    "Windows refuses unencrypted messages unless AllowUnencrypted is set: use HTTPS, or log in "
    "with NTLM, which encrypts them";

bool is_unencrypted_winrm(const WinrmTarget& target) {
  return !target.uses_https && target.login != WinrmLogin::ntlm;
}

/// Windows gives the same answer for every cause.
Error refused_winrm_login(const WinrmTarget& target, const std::string& offers) {
  std::string hint = "check the user and the password";
  if (target.login == WinrmLogin::negotiate) hint = "get a ticket with kinit";
  if (target.login == WinrmLogin::basic) {
    hint += to_lower(offers).find("basic") == std::string::npos
                ? "; the host does not offer Basic, so log in with NTLM"
                : "; Basic takes only local accounts";
  }
  if (is_unencrypted_winrm(target)) hint += fmt::format(". {}", unencrypted_winrm_advice);
  const std::string who = target.login == WinrmLogin::negotiate ? "" : " of " + target.user;
  return Error(ErrorKind::denied, "{} refused the login{}", winrm_url(target), who)
      .with_hint("{}", hint);
}

Error unusable_winrm_answer(const WinrmTarget& target, async::HttpResponse& response) {
  if (response.status == 401) {
    return refused_winrm_login(target, response.headers["www-authenticate"]);
  }
  // A service that is still starting answers 404 or 503.
  const bool is_final =
      response.status == 403 || (response.status == 500 && is_unencrypted_winrm(target));
  return Error(is_final ? ErrorKind::denied : ErrorKind::disconnected,
               "{} answered with HTTP status {}, and no WS-Management message", winrm_url(target),
               response.status)
      .with_hint("{}", response.status == 500 && is_unencrypted_winrm(target)
                           ? unencrypted_winrm_advice
                           : "check the port and the path with `winrm enumerate "
                             "winrm/config/listener` on the host");
}

Error unreached_winrm(const WinrmTarget& target, Error error) {
  if (error.kind() == ErrorKind::timed_out) return {ErrorKind::disconnected, "{}", error.message()};
  if (error.kind() != ErrorKind::denied) return error;
  if (error.message().find("certificate") != std::string::npos) {
    return std::move(error).with_hint(
        "give the certificate of the host, or of its authority, as the CA file, and reach the host "
        "by a name that its certificate holds");
  }
  if (target.login != WinrmLogin::negotiate) return error;
  return std::move(error).with_hint("get a ticket with kinit");
}

}  // namespace

Task<WsmanAnswer> WsmanClient::ask(WsmanRequest request) {
  std::string envelope =
      wsman_envelope(request, winrm_url(target_), random_.uuid(), target_.operation_timeout);
  if (idle_.empty()) idle_.push_back(std::make_unique<WsmanConnection>(target_));
  std::unique_ptr<WsmanConnection> connection = std::move(idle_.back());
  idle_.pop_back();

  Outcome<async::HttpResponse> response =
      co_await async::attempt(connection->post(std::move(envelope)));
  if (!response.ok()) throw unreached_winrm(target_, response.error());
  std::optional<WsmanAnswer> answer = parse_wsman_answer(response.value().body);
  if (!answer || (response.value().status != 200 && !answer->fault)) {
    throw unusable_winrm_answer(target_, response.value());
  }
  idle_.push_back(std::move(connection));
  co_return std::move(*answer);
}

Error WsmanClient::error_for(const WsmanFault& fault, std::string_view action) const {
  const auto error = [&](ErrorKind kind) {
    return Error(kind, "cannot {} on {}: {} (WinRM fault {:#x})", action, host(), fault.reason,
                 fault.code);
  };
  if (fault.code == WsmanFault::access_denied || fault.subcode == "AccessDenied") {
    return error(ErrorKind::denied)
        .with_hint(
            "the account must be an administrator, or be granted Read and Execute with `winrm "
            "configSDDL default`");
  }
  if (fault.subcode == "QuotaLimit") {
    return error(ErrorKind::limit)
        .with_hint("`winrm get winrm/config` on the host shows its limits");
  }
  if (fault.subcode == "EncodingLimit") {
    return error(ErrorKind::limit)
        .with_hint("set MaxEnvelopeSizekb on the host to {} or more",
                   largest_wsman_envelope / 1024);
  }
  return error(fault.code == WsmanFault::timed_out ? ErrorKind::timed_out : ErrorKind::failed);
}

}  // namespace drover::remote
