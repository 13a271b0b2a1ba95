#pragma once

#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

/// Machines that are only a folder, a loopback address and an agent process.
std::unique_ptr<Provider> open_plain(const Site& site, const std::string& model_uuid);

}  // namespace drover::provider
