#pragma once

#include "cli/output/table.hpp"
#include "provider/pool/pool_hosts.hpp"

namespace drover::cli {

/// By UUID. A model that is missing here is shown by its UUID.
using ModelNames = std::map<std::string, std::string>;

Json pool_document(const provider::PoolHosts& hosts, const ModelNames& models);
std::vector<Row> pool_rows(const provider::PoolHosts& hosts, const ModelNames& models);

}  // namespace drover::cli
