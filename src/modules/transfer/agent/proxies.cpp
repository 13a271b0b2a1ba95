#include "modules/transfer/agent/proxies.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "modules/transfer/download.hpp"

namespace drover::modules {
namespace {

std::string proxy_setting(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) value = std::getenv(to_upper(name).c_str());
  return trim(value != nullptr ? value : "");
}

bool is_exempt_from_proxy(const Url& url) {
  return std::ranges::any_of(split(proxy_setting("no_proxy"), ','), [&](const std::string& item) {
    const std::string name = to_lower(trim(item));
    return name == "*" || is_in_domain(url.host, name) || is_in_domain(url.host_and_port(), name);
  });
}

}  // namespace

std::optional<Url> proxy_for(const Url& url) {
  const std::string variable = url.scheme + "_proxy";
  const std::string given = proxy_setting(variable);
  if (given.empty() || is_exempt_from_proxy(url)) return std::nullopt;
  try {
    Url proxy = parse_url(is_url(given) ? given : "http://" + given);
    if (proxy.scheme == "http" || proxy.scheme == "https") return proxy;
    throw Error(ErrorKind::not_supported, "only proxies for HTTP are supported");
  } catch (const Error& error) {
    throw Error(error.kind(), "cannot use the variable {}: {}", variable, error.message());
  }
}

}  // namespace drover::modules
