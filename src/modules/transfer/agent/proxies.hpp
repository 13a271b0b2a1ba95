#pragma once

#include "modules/transfer/url.hpp"

namespace drover::modules {

/// By `http_proxy`, `https_proxy` and `no_proxy`, or else their forms in capitals.
std::optional<Url> proxy_for(const Url& url);

}  // namespace drover::modules
