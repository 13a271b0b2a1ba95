#include "modules/transfer/agent/cookies.hpp"

#include "base/text.hpp"
#include "data/regex.hpp"

namespace drover::modules {

void CookieJar::take_from(const HttpHeaders& answer, const Url& url) {
  const data::Regex secure(R"(;\s*secure\s*(;|$))", {.ignore_case = true, .bytes = true});
  for (const auto& [header, text] : answer.entries) {
    const std::string pair = text.substr(0, text.find(';'));
    const std::size_t equals = pair.find('=');
    if (to_lower(header) != "set-cookie" || equals == pair.npos) continue;
    const std::string settings = text.substr(pair.size());
    Cookie cookie{
        .name = trim(pair.substr(0, equals)),
        .value = trim(pair.substr(equals + 1)),
        .host = url.host,
        .path =
            header_parameter(settings, "path").value_or(url.path.substr(0, url.path.rfind('/'))),
        .needs_tls = secure.search(settings).has_value()};
    std::erase_if(cookies_, [&](const Cookie& old) {
      return old.name == cookie.name && old.host == cookie.host && old.path == cookie.path;
    });
    const bool is_withdrawn = header_parameter(settings, "max-age") == "0";
    if (!is_withdrawn) cookies_.push_back(std::move(cookie));
  }
}

std::string CookieJar::header_for(const Url& url) const {
  std::vector<std::string> pairs;
  for (const Cookie& cookie : cookies_) {
    if (cookie.host == url.host && url.target().starts_with(cookie.path) &&
        (!cookie.needs_tls || url.scheme == "https")) {
      pairs.push_back(cookie.name + "=" + cookie.value);
    }
  }
  return join(pairs, "; ");
}

std::vector<std::pair<std::string, std::string>> CookieJar::names_and_values() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Cookie& cookie : cookies_) pairs.emplace_back(cookie.name, cookie.value);
  return pairs;
}

}  // namespace drover::modules
