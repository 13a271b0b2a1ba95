#pragma once

// What the web server answers, as far as the request alone decides it.

#include "base/files.hpp"
#include "controller/web/http.hpp"

namespace drover::controller::web {

/// Refuses whatever another site's page could make a browser send.
std::optional<Response> refusal_of(const Request& request);

/// One of the page's files, which lie flat in `folder`.
Response page_file(const fs::path& folder, const std::string& path);

/// Why there is no page to serve, if there is none.
std::optional<Error> fault_in_page(const fs::path& folder);

/// Empty if the request has none.
std::string bearer_token_in(const Request& request);

/// With the headers that keep a browser from running or framing anything else.
Response guarded(Response response);

}  // namespace drover::controller::web
