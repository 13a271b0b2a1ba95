#pragma once

#include "inventory/plugins.hpp"
#include "play/bridge/bridge.hpp"

namespace drover::play::bridge {

/// Inventory plugins and vars plugins in Python.
class InventoryPlugins final : public inventory::Plugins {
 public:
  InventoryPlugins(Bridge& bridge, const settings::Settings& settings)
      : bridge_(bridge), settings_(settings) {}

  data::Value read_source(const std::string& plugin, const std::string& source,
                          const data::Dict& earlier,
                          const std::vector<std::string>& earlier_sources) override;
  data::Value variables_of(const fs::path& folder, const std::string& name, bool is_group,
                           const data::Dict& own) override;
  std::string python() override { return bridge_.python(); }

 private:
  bool has_vars_plugins() const;

  Bridge& bridge_;
  const settings::Settings& settings_;

  /// One for all vars plugins' calls, since such a plugin often keeps what it has read.
  std::shared_ptr<Channel> worker_;
  int generation_ = -1;
  std::map<std::tuple<fs::path, std::string, bool>, data::Value> variables_;
};

}  // namespace drover::play::bridge
