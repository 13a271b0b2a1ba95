#pragma once

#include "modules/transfer/http.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {

struct HttpLogin {
  std::string user;
  std::string password;
  bool is_sent_unasked = false;
};

/// The request's own, or else its URL's, or else that of $NETRC or ~/.netrc.
std::optional<HttpLogin> login_for(const HttpRequest& request, const Url& url);

std::optional<HttpLogin> login_in_netrc(std::string_view text, const std::string& host);

// Values of the header `Authorization`.

std::string basic_authorization(const HttpLogin& login);

/// None unless the answer's headers ask for Basic or Digest.
std::optional<std::string> answer_challenge(const HttpLogin& login, const HttpHeaders& answer,
                                            const std::string& method, const Url& url);

}  // namespace drover::modules
