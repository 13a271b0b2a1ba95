#pragma once

#include "modules/transfer/agent/stream.hpp"

namespace drover::modules {

struct HttpMessage {
  std::string method;
  std::string target;
  HttpHeaders headers;
  std::optional<HttpBody> body;
};

/// Throws `invalid` for a header that would not stay one header.
void check_headers(const HttpHeaders& headers);

/// One request and its answer, in HTTP/1.1.
class HttpExchange {
 public:
  /// Sends the message, and reads the answer up to its body.
  HttpExchange(HttpStream& stream, const HttpMessage& message);
  ~HttpExchange();

  /// With its status, reason and headers.
  HttpResponse response() const;

  void read_body(const BodySink& sink);

 private:
  struct Parser;

  void send(const HttpMessage& message);
  void parse_more();

  HttpStream& stream_;
  std::unique_ptr<Parser> parser_;
  std::string unparsed_;
};

}  // namespace drover::modules
