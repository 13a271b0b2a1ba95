#pragma once

#include <functional>
#include <string>

namespace drover::modules {

struct HttpRequest {
  std::string url;
  bool validate_certs = true;
  int timeout_seconds = 10;
};

using BodySink = std::function<void(std::string_view)>;
using HttpClient = void (*)(const HttpRequest&, const BodySink&);

/// Only `drover-agent` has one to give.
void use_http_client(HttpClient client);

void send_http(const HttpRequest& request, const BodySink& sink);

}  // namespace drover::modules
