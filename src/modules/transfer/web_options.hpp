#pragma once

#include "modules/module.hpp"
#include "modules/transfer/http.hpp"

namespace drover::modules {

// What `get_url` and `uri` share.

/// These, the file options, and those of a request. The two modules differ in the user's alias.
std::vector<Option> with_web_options(std::vector<Option> options, const char* user_alias);

HttpRequest request_from_options(const Arguments& args);

/// Has the server answer 304 unless it has something newer than the file, if there is one.
void ask_only_if_newer(HttpRequest& request, const std::string& path);

/// The server's name for what it sent, or else the URL's. It is never a path.
std::string file_name_for(const HttpResponse& response);

/// Sends the request, and sets the result's `elapsed`, also if that fails.
HttpResponse send_timed(Context& context, const HttpRequest& request, const BodySink& sink);

}  // namespace drover::modules
