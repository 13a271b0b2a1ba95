#pragma once

#include "settings/settings.hpp"

namespace drover::play {

// Facts between runs, for `fact_caching = jsonfile`: a file for each host.

/// Empty if there is no cache, or the host's file is missing, stale or damaged.
data::Dict load_cached_facts(const settings::Settings& settings, const std::string& host,
                             const data::Warn& warn);

/// With no facts, the host's file is removed.
void save_cached_facts(const settings::Settings& settings, const std::string& host,
                       const data::Dict& facts);

}  // namespace drover::play
