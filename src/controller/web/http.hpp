#pragma once

// Plain HTTP/1.1: one request a connection, with no body.

#include <map>
#include <optional>

#include "api/channel.hpp"

namespace drover::controller::web {

constexpr std::uint32_t largest_request = 32 * 1024;  ///< Cookies of other local servers count.

struct Request {
  std::string method;
  std::string path;  ///< As it was sent, without its query.
  bool wants_websocket = false;

  /// By lower-case name. The values of a repeated one are joined by commas.
  std::map<std::string, std::string> headers;

  std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

enum class Code {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  upgrade_required = 426,
  headers_too_large = 431,
  unavailable = 503,
};

struct Response {
  Code code = Code::ok;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

/// Its calls throw `disconnected` if the other side has left.
class HttpConnection {
 public:
  virtual ~HttpConnection() = default;

  /// Throws `invalid` for a malformed request, and `limit` for one that is too large.
  virtual Task<Request> read_request() = 0;

  /// Returns once the other side has closed the connection.
  virtual Task<void> respond(Response response) = 0;

  /// In place of a response. Its `handshake` accepts the request that was read.
  virtual api::Channel& websocket() = 0;
};

class HttpListener {
 public:
  virtual ~HttpListener() = default;
  virtual int port() const = 0;
  virtual std::string address() const = 0;
  virtual Task<std::unique_ptr<HttpConnection>> accept() = 0;
};

/// Port 0 takes any that is free.
std::unique_ptr<HttpListener> listen_on_loopback(int port);

}  // namespace drover::controller::web
