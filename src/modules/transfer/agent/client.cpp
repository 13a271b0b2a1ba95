#include "modules/transfer/agent/client.hpp"

#include "base/text.hpp"
#include "modules/system/paths.hpp"
#include "modules/transfer/agent/cookies.hpp"
#include "modules/transfer/agent/exchange.hpp"
#include "modules/transfer/agent/gunzip.hpp"
#include "modules/transfer/agent/logins.hpp"
#include "modules/transfer/agent/proxies.hpp"

namespace drover::modules {
namespace {

bool is_web_url(const Url& url) {
  return url.scheme == "http" || url.scheme == "https";
}

/// The same server, or its usual step from http to https.
bool keeps_credentials(const Url& from, const Url& to) {
  if (from.host != to.host) return false;
  if (from.scheme == to.scheme) return from.port == to.port;
  return to.scheme == "https" && from.port == 80 && to.port == 443;
}

void add_proxy_login(HttpHeaders& headers, const Url& proxy) {
  if (!proxy.user) return;
  headers.set("Proxy-Authorization",
              basic_authorization({.user = *proxy.user, .password = proxy.password}));
}

HttpResponse read_file_url(const Url& url, const BodySink& sink) {
  const std::string path = percent_decoded(url.path);
  if ((!url.host.empty() && url.host != "localhost") || path.find('\0') != path.npos) {
    throw Error(ErrorKind::invalid, "a file's URL is file:// and then its absolute path");
  }
  std::size_t size = 0;
  read_in_pieces(path, [&](std::string_view piece) {
    size += piece.size();
    sink(piece);
  });
  HttpResponse response{.status = 200, .url = url.text()};
  response.headers.set("Content-Length", std::to_string(size));
  return response;
}

/// One request, through as many redirects and logins as it takes.
class WebVisit {
 public:
  WebVisit(HttpRequest request, Url url)
      : request_(std::move(request)), url_(std::move(url)), login_(login_for(request_, url_)) {}

  HttpResponse run(const BodySink& sink) {
    check_headers(request_.headers);
    for (;;) {
      const bool may_use_proxy = request_.uses_proxy && request_.unix_socket.empty();
      const std::optional<Url> proxy = may_use_proxy ? proxy_for(url_) : std::nullopt;
      HttpStream stream = connect(proxy);
      HttpExchange exchange(stream, message(proxy));
      HttpResponse response = exchange.response();
      cookies_.take_from(response.headers, url_);
      if (takes_challenge(response) || takes_redirect(response)) continue;

      read_body(exchange, response, sink);
      response.is_redirected = redirects_ > 0;
      response.url = response.is_redirected || url_.user ? url_.text() : trim(request_.url);
      response.cookies = cookies_.names_and_values();
      return response;
    }
  }

 private:
  HttpStream connect(const std::optional<Url>& proxy) const {
    const Url& next = proxy ? *proxy : url_;
    const int seconds = request_.timeout_seconds;
    HttpStream stream = request_.unix_socket.empty()
                            ? HttpStream::to_host(next.host, next.port, seconds)
                            : HttpStream::to_socket_file(request_.unix_socket, seconds);
    if (url_.scheme == "https") {
      // As in Python, a tunnel is asked for in plain HTTP, even of a proxy written as https://.
      if (proxy) open_tunnel(stream, *proxy);
      stream.start_tls(url_.host, request_.tls);
    } else if (next.scheme == "https") {
      stream.start_tls(next.host, {.validate_certs = request_.tls.validate_certs,
                                   .ca_path = request_.tls.ca_path});
    }
    return stream;
  }

  void open_tunnel(HttpStream& stream, const Url& proxy) const {
    HttpMessage message{.method = "CONNECT", .target = url_.host_and_port()};
    message.headers.set("Host", message.target);
    add_proxy_login(message.headers, proxy);
    const HttpResponse answer = HttpExchange(stream, message).response();
    if (answer.is_success()) return;
    throw Error(ErrorKind::disconnected, "the proxy {} refuses a tunnel to {}: {}",
                proxy.host_and_port(), message.target, answer.summary());
  }

  HttpMessage message(const std::optional<Url>& proxy) const {
    HttpMessage message{.method = request_.method,
                        .target = url_.target(),
                        .headers = request_.headers,
                        .body = request_.body};
    HttpHeaders& headers = message.headers;
    headers.set_if_missing("Host", url_.authority());
    headers.set_if_missing("User-Agent", "ansible-httpget");
    headers.set_if_missing("Accept-Encoding", "identity");
    headers.set("Connection", "close");
    headers.erase("Transfer-Encoding");
    if (message.body) {
      headers.set("Content-Length", std::to_string(message.body->size));
      headers.set_if_missing("Content-Type", "application/x-www-form-urlencoded");
    } else if (message.method == "POST" || message.method == "PUT" || message.method == "PATCH") {
      headers.set("Content-Length", "0");
    }

    if (login_ && login_->is_sent_unasked)
      headers.set("Authorization", basic_authorization(*login_));
    if (authorization_) headers.set("Authorization", *authorization_);
    if (std::string cookies = cookies_.header_for(url_); !cookies.empty()) {
      headers.set_if_missing("Cookie", std::move(cookies));
    }
    if (proxy && url_.scheme == "http") {
      message.target = "http://" + url_.authority() + url_.target();
      add_proxy_login(headers, *proxy);
    }
    return message;
  }

  /// Once for each URL, since trying a wrong password again could lock the account.
  bool takes_challenge(const HttpResponse& response) {
    if (response.status != 401 || !login_ || login_->is_sent_unasked || authorization_)
      return false;
    authorization_ = answer_challenge(*login_, response.headers, request_.method, url_);
    return authorization_.has_value();
  }

  bool may_follow(int status) const {
    if (status != 301 && status != 302 && status != 303 && status != 307 && status != 308) {
      return false;
    }
    if (request_.redirects == Redirects::none) return false;
    if (request_.redirects == Redirects::all) return true;
    if (request_.method == "GET" || request_.method == "HEAD") return true;
    return request_.redirects == Redirects::customary && request_.method == "POST" && status <= 303;
  }

  bool takes_redirect(HttpResponse& response) {
    constexpr int most_redirects = 10;
    const int status = response.status;
    if (!may_follow(status) || !response.headers.has("Location")) return false;
    if (redirects_ == most_redirects) {
      response.reason = fmt::format("more than {} redirects", most_redirects);
      return false;
    }
    const Url next = resolve_url(url_, response.headers.get("Location"));
    if (!is_web_url(next)) {
      throw Error(ErrorKind::refused, "the server redirects to {}, which is not HTTP", next.text());
    }

    if (status <= 303) {
      request_.body.reset();
      for (const char* name : {"Content-Type", "Content-Length"}) request_.headers.erase(name);
      const bool stays = request_.method == "HEAD" || (status == 301 && request_.method != "POST");
      if (!stays) request_.method = "GET";
    }
    leave_secrets_behind(next);
    url_ = next;
    ++redirects_;
    return true;
  }

  void leave_secrets_behind(const Url& next) {
    authorization_.reset();
    for (const std::string& name : request_.unredirected_headers) {
      request_.headers.erase(name);
      if (to_lower(name) == "authorization" && login_) login_->is_sent_unasked = false;
    }
    if (keeps_credentials(url_, next)) return;
    login_.reset();
    for (const char* name : {"Authorization", "Proxy-Authorization", "Cookie", "Host"}) {
      request_.headers.erase(name);
    }
    if (next.host != url_.host) request_.tls.client_cert.clear();
  }

  void read_body(HttpExchange& exchange, const HttpResponse& response, const BodySink& sink) const {
    if (!request_.decompresses || to_lower(response.headers.get("Content-Encoding")) != "gzip") {
      return exchange.read_body(sink);
    }
    Gunzip gunzip;
    exchange.read_body([&](std::string_view piece) { gunzip.feed(piece, sink); });
    gunzip.finish();
  }

  HttpRequest request_;  ///< As it is by now, but for its URL.
  Url url_;
  std::optional<HttpLogin> login_;
  std::optional<std::string> authorization_;  ///< The answer to this URL's challenge.
  CookieJar cookies_;
  int redirects_ = 0;
};

}  // namespace

HttpResponse fetch_url(const HttpRequest& request, const BodySink& sink) {
  const Url url = parse_url(request.url);
  if (url.scheme == "file") return read_file_url(url, sink);
  if (!is_web_url(url)) throw Error(ErrorKind::invalid, "unknown url type: {}", url.scheme);
  return WebVisit(request, url).run(sink);
}

}  // namespace drover::modules
