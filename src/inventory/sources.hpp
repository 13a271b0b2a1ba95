#pragma once

#include "inventory/graph.hpp"
#include "inventory/model_source.hpp"
#include "inventory/plugins.hpp"
#include "settings/settings.hpp"

namespace drover::inventory {

/// Whether the source is an `a,b,` list and no path.
bool is_host_list(const std::string& source);

/// A source that is missing or faulty is passed over with a warning, unless the settings make that
/// an error. One that needs a Python plugin, and a model that cannot be read, are always refused.
Graph read_sources(const std::vector<std::string>& sources, const settings::Settings& settings,
                   data::Loader& loader, const data::Warn& warn, Plugins* plugins,
                   const ReadModel& read_model);

/// By name, without the hidden ones.
std::vector<fs::path> visible_entries(const fs::path& folder);

}  // namespace drover::inventory
