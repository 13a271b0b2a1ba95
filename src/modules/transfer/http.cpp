#include "modules/transfer/http.hpp"

#include "base/error.hpp"

namespace drover::modules {
namespace {

HttpClient http_client_in_use = nullptr;

}  // namespace

void use_http_client(HttpClient client) {
  http_client_in_use = client;
}

void send_http(const HttpRequest& request, const BodySink& sink) {
  if (http_client_in_use == nullptr) {
    throw Error(ErrorKind::internal, "this call downloads, but was not sent to drover-agent");
  }
  http_client_in_use(request, sink);
}

}  // namespace drover::modules
