#pragma once

#include <unordered_map>
#include <unordered_set>

#include "inventory/layers.hpp"
#include "settings/settings.hpp"

namespace drover::inventory {

/// One group_vars or host_vars folder. It is listed once, and a file is read when first needed.
class VariableFiles {
 public:
  VariableFiles(fs::path folder, const settings::Settings& settings, data::Loader& loader);

  /// A dict for each file of this host or group.
  const Layers& of(const std::string& name);

 private:
  void load(const fs::path& path, Layers& layers) const;

  fs::path folder_;
  const settings::Settings* settings_;
  data::Loader* loader_;
  std::unordered_set<std::string> entries_;
  std::unordered_map<std::string, Layers> loaded_;
};

}  // namespace drover::inventory
