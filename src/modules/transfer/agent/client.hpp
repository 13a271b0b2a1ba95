#pragma once

#include "modules/transfer/http.hpp"

namespace drover::modules {

/// What is behind `send_http`: proxies, logins, redirects and gzip, and also `file:` URLs.
HttpResponse fetch_url(const HttpRequest& request, const BodySink& sink);

}  // namespace drover::modules
