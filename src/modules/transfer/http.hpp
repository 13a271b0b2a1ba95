#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "modules/files/checksum.hpp"

namespace drover::modules {

/// In their order. The case of a name does not count.
struct HttpHeaders {
  std::vector<std::pair<std::string, std::string>> entries;

  bool has(std::string_view name) const;

  /// All its values, with commas between them.
  std::string get(std::string_view name) const;

  void set(const std::string& name, std::string value);
  void set_if_missing(const std::string& name, std::string value);
  void erase(std::string_view name);
};

struct TlsOptions {
  bool validate_certs = true;
  std::string ca_path;  ///< In place of the host's own certificates.
  std::string client_cert;
  std::string client_key;
  std::string ciphers;
};

struct HttpBody {
  Content content;
  std::uint64_t size = 0;
};

enum class Redirects {
  none,
  safe,       ///< Of GET and HEAD.
  customary,  ///< Also those that turn a POST into a GET.
  all,
};

struct HttpRequest {
  std::string url;
  std::string method = "GET";
  HttpHeaders headers;
  std::optional<HttpBody> body;

  std::string user;
  std::string password;
  bool sends_password_unasked = false;
  bool uses_netrc = true;

  Redirects redirects = Redirects::customary;
  std::vector<std::string> unredirected_headers;

  TlsOptions tls;
  std::string unix_socket;
  bool uses_proxy = true;
  bool decompresses = true;
  int timeout_seconds = 10;  ///< For connecting, and for each silence of the server.
};

struct HttpResponse {
  int status = 0;
  std::string reason;
  HttpHeaders headers;
  std::string url;  ///< After the redirects.
  bool is_redirected = false;
  std::vector<std::pair<std::string, std::string>> cookies;

  bool is_success() const { return status >= 200 && status < 300; }

  /// "OK (6 bytes)" or "HTTP Error 304: Not Modified", which playbooks match on.
  std::string summary() const;
};

using BodySink = std::function<void(std::string_view)>;
using HttpClient = HttpResponse (*)(const HttpRequest&, const BodySink&);

/// Only `drover-agent` has one to give.
void use_http_client(HttpClient client);

/// The sink gets the body of the last answer, whatever its status. Where no whole answer comes,
/// this throws `disconnected`. A call for ftp is left to Python.
HttpResponse send_http(const HttpRequest& request, const BodySink& sink);

bool is_ftp_url(std::string_view url);

/// One of the parameters that follow a header's value, such as `charset`, without its quotes.
std::optional<std::string> header_parameter(std::string_view value, std::string_view name);

}  // namespace drover::modules
