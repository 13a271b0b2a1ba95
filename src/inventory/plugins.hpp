#pragma once

#include "base/files.hpp"
#include "data/value.hpp"

namespace drover::inventory {

/// Inventory plugins and vars plugins, which are not built in.
///
/// A listing is `{hosts: {NAME: VARIABLES}, groups: {NAME: {vars, hosts, children}}}`.
class Plugins {
 public:
  virtual ~Plugins() = default;

  /// The `earlier` listing with what the source adds, but with only the variables that it sets.
  /// None if the plugin does not take such a source.
  virtual data::Value read_source(const std::string& plugin, const std::string& source,
                                  const data::Dict& earlier,
                                  const std::vector<std::string>& earlier_sources) = 0;

  /// A dict, or none if there are no vars plugins. `own` is what the sources say of it.
  virtual data::Value variables_of(const fs::path& folder, const std::string& name, bool is_group,
                                   const data::Dict& own) = 0;

  /// The control node's Python, which is the implicit localhost's.
  virtual std::string python() = 0;
};

}  // namespace drover::inventory
