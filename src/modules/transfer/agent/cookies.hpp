#pragma once

#include "modules/transfer/http.hpp"
#include "modules/transfer/url.hpp"

namespace drover::modules {

/// The cookies of one request and its redirects.
class CookieJar {
 public:
  void take_from(const HttpHeaders& answer, const Url& url);

  /// The value of the header `Cookie`. Empty if none belongs there.
  std::string header_for(const Url& url) const;

  std::vector<std::pair<std::string, std::string>> names_and_values() const;

 private:
  struct Cookie {
    std::string name;
    std::string value;
    std::string host;  ///< That set it. It goes to no other.
    std::string path;
    bool needs_tls = false;
  };

  std::vector<Cookie> cookies_;
};

}  // namespace drover::modules
