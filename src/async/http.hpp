#pragma once

// HTTP for the control node, through libcurl.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "async/task.hpp"
#include "base/time.hpp"

namespace drover::async {

enum class HttpLogin { none, basic, ntlm, negotiate, aws };

/// How one server is reached. What is left empty keeps libcurl's default.
struct HttpSettings {
  std::string unix_socket;
  bool uses_proxies = true;  ///< Those of the environment, such as `https_proxy`.

  bool checks_certificate = true;
  std::string ca_file;  ///< In place of the system's authorities.

  /// "sha256//BASE64" of the server's public key. It is checked even if the certificate is not.
  std::string pinned_key;
  std::string client_certificate_file;
  std::string client_key_file;

  HttpLogin login = HttpLogin::none;
  std::string user;
  std::string password;
  std::string aws_scope;  ///< "aws:amz:REGION:SERVICE"

  Duration connect_timeout = 30s;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::map<std::string, std::string> headers;
  std::string body;
  Duration timeout = 1min;

  /// libcurl sends a request again, unasked, if a connection that it reused ends without an answer.
  /// If this is false, such a request fails instead.
  bool may_repeat = true;

  // These two are called on another thread, while the caller waits.

  /// If a request fails before this was called, the server has seen nothing of it.
  std::function<void()> before_sending;

  /// For an answer that has no end: told of the body so far, it says when that is enough.
  std::function<bool(std::string_view body)> is_enough;
};

struct HttpResponse {
  int status = 0;
  std::map<std::string, std::string> headers;  ///< Names are in lower case.
  std::string body;
};

constexpr std::size_t largest_http_response = 64 << 20;

/// Requests may run side by side, and connections are kept for later ones. Redirects are not
/// followed.
class HttpClient {
 public:
  explicit HttpClient(HttpSettings settings);
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// Any status is an answer. Without one it throws `denied` for a certificate that is not
  /// trusted, `invalid` for settings that cannot work, `limit`, `timed_out` or `disconnected`.
  Task<HttpResponse> send(HttpRequest request);

 private:
  class Line;

  HttpSettings settings_;
  std::vector<std::unique_ptr<Line>> idle_;
};

/// For a URL's path or query, or a form's field.
std::string percent_encoded(std::string_view text);

}  // namespace drover::async
