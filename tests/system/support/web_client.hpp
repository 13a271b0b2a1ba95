#pragma once

#include "base/files.hpp"
#include "wire/envelope.hpp"

namespace drover::system {

/// One connection to a port on loopback. It writes its requests by hand, so that they can be wrong.
class WebClient {
 public:
  /// Throws `failed` if nothing listens.
  explicit WebClient(int port);

  /// Gives the response's status line and headers. Each of `headers` ends in CRLF, and a Host is
  /// added unless there is one.
  std::string ask(const std::string& method_and_path, const std::string& headers = "");

  /// The same, for the WebSocket.
  std::string upgrade(const std::string& headers = "");

  /// Waits for the server to close the connection, and gives what came until then.
  std::string rest();

  wire::Reply reply_to(const wire::Request& request);

  /// Throws the error of the call, or that of its first item.
  Json call(const std::string& facade, const std::string& method, std::vector<Json> items);

  template <typename Method>
  Method::Out call(Method method, const Method::In& item) {
    return from_json<typename Method::Out>(call(method.facade, method.name, {to_json(item)}));
  }

  std::size_t largest_reply = 0;

 private:
  std::string take(std::size_t count);
  void send_message(const std::string& message);
  std::string receive_message();

  int port_;
  Descriptor socket_;
  std::string unread_;
};

}  // namespace drover::system
