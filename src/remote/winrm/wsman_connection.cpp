#include "remote/winrm/wsman_connection.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

namespace drover::remote {
namespace {

const std::string soap_content_type = "application/soap+xml;charset=UTF-8";

// The form of an encrypted message, from [MS-WSMV] 2.2.9.1.
constexpr std::string_view sealed_protocol = "application/HTTP-SPNEGO-session-encrypted";
constexpr std::string_view sealed_boundary = "Encrypted Boundary";
constexpr std::string_view sealed_data_type = "Content-Type: application/octet-stream\r\n";
constexpr std::string_view sealed_signature_size{"\x10\0\0\0", 4};

void seal_wsman_request(NtlmSession& session, async::HttpRequest& request) {
  request.headers["Content-Type"] = fmt::format(
      R"(multipart/encrypted;protocol="{}";boundary="{}")", sealed_protocol, sealed_boundary);
  request.body = fmt::format(
      "--{0}\r\n\tContent-Type: {1}\r\n\tOriginalContent: type={2};Length={3}\r\n"
      "--{0}\r\n\t{4}{5}{6}--{0}--\r\n",
      sealed_boundary, sealed_protocol, soap_content_type, request.body.size(), sealed_data_type,
      sealed_signature_size, session.seal(request.body));
}

/// An answer that is not encrypted could be anybody's, so it counts as empty.
std::string unseal_wsman_answer(NtlmSession& session, std::string_view body) {
  const std::string opening = std::string(sealed_data_type) + std::string(sealed_signature_size);
  const std::size_t start = body.find(opening);
  if (start == std::string_view::npos) return "";
  body.remove_prefix(start + opening.size());
  return session.unseal(body.substr(0, body.rfind(fmt::format("--{}", sealed_boundary))));
}

std::optional<std::string> negotiate_token_in(async::HttpResponse& response) {
  constexpr std::string_view scheme = "negotiate ";
  for (const std::string& offer : split(response.headers["www-authenticate"], ',')) {
    if (to_lower(trim(offer)).starts_with(scheme)) {
      return from_base64(trim(trim(offer).substr(scheme.size())));
    }
  }
  return std::nullopt;
}

async::HttpSettings http_settings_for_winrm(const WinrmTarget& target) {
  async::HttpSettings settings{.checks_certificate = target.checks_certificate,
                               .ca_file = target.ca_file,
                               .connect_timeout = target.connect_timeout};
  if (target.login == WinrmLogin::negotiate) settings.login = async::HttpLogin::negotiate;
  if (target.login == WinrmLogin::basic) {
    settings.login = async::HttpLogin::basic;
    settings.user = target.user;
    settings.password = target.password;
  }
  return settings;
}

}  // namespace

std::string winrm_url(const WinrmTarget& target) {
  const bool is_bare_ipv6 =
      target.address.find(':') != std::string::npos && !target.address.starts_with('[');
  const std::string host = is_bare_ipv6 ? "[" + target.address + "]" : target.address;
  if (target.address.empty() || host.find_first_of("/\\@?# \t\r\n") != std::string::npos) {
    throw Error(ErrorKind::invalid, "'{}' is no host's name or address", target.address);
  }
  return fmt::format("{}://{}:{}{}{}", target.uses_https ? "https" : "http", host,
                     target.port.value_or(target.uses_https ? 5986 : 5985),
                     target.path.starts_with('/') ? "" : "/", target.path);
}

WsmanConnection::WsmanConnection(const WinrmTarget& target)
    : target_(target), client_(http_settings_for_winrm(target)) {}

Task<async::HttpResponse> WsmanConnection::post(std::string envelope) {
  if (target_.login != WinrmLogin::ntlm) {
    co_return co_await client_.send(request_with(std::move(envelope)));
  }
  if (session_) {
    async::HttpResponse response = co_await post_in_session(envelope);
    // A login ends with its connection. On the next one, the message is turned away unread.
    const bool was_turned_away =
        response.status == 401 || (response.status == 400 && response.body.empty());
    if (!was_turned_away) co_return response;
  }
  co_return co_await log_in_and_post(std::move(envelope));
}

async::HttpRequest WsmanConnection::request_with(std::string body) const {
  // Even output cannot be asked for again: what a lost answer held is gone.
  return {.method = "POST",
          .url = winrm_url(target_),
          .headers = {{"Content-Type", soap_content_type}},
          .body = std::move(body),
          .timeout = target_.connect_timeout + target_.operation_timeout,
          .may_repeat = false};
}

Task<async::HttpResponse> WsmanConnection::post_in_session(std::string envelope) {
  async::HttpRequest request = request_with(std::move(envelope));
  if (target_.uses_https) co_return co_await client_.send(std::move(request));
  seal_wsman_request(*session_, request);
  async::HttpResponse response = co_await client_.send(std::move(request));
  response.body = unseal_wsman_answer(*session_, response.body);
  co_return response;
}

Task<async::HttpResponse> WsmanConnection::log_in_and_post(std::string envelope) {
  session_.reset();
  async::HttpRequest request = request_with("");
  request.headers["Authorization"] = "Negotiate " + to_base64(NtlmSession::opening());
  async::HttpResponse response = co_await client_.send(request);
  const std::optional<std::string> challenge = negotiate_token_in(response);
  if (!challenge) {
    response.body.clear();
    co_return response;
  }

  SecureRandom random;
  session_.emplace(target_.user, target_.password, *challenge, random);
  request.headers["Authorization"] = "Negotiate " + to_base64(session_->proof());
  if (target_.uses_https) {
    request.body = std::move(envelope);
    co_return co_await client_.send(std::move(request));
  }
  // The host can decrypt only once the login is complete.
  response = co_await client_.send(std::move(request));
  if (response.status == 200) co_return co_await post_in_session(std::move(envelope));
  response.body.clear();
  co_return response;
}

}  // namespace drover::remote
