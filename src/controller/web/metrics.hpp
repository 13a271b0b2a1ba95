#pragma once

#include "controller/hosting/host.hpp"

namespace drover::controller::web {

constexpr const char* metrics_content_type = "text/plain; version=0.0.4; charset=utf-8";

/// Of these models and of this process, in Prometheus's text format. docs/operations/monitoring.md
/// lists them.
std::string metrics_of(const std::vector<std::shared_ptr<Host>>& hosts);

}  // namespace drover::controller::web
