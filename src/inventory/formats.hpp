#pragma once

// The readers of an inventory's formats. Each fills a graph of its own, so that a source with a
// fault in it adds nothing.

#include "inventory/graph.hpp"
#include "inventory/names.hpp"
#include "inventory/plugins.hpp"
#include "settings/settings.hpp"

namespace drover::inventory {

struct Reading {
  const settings::Settings& settings;
  data::Loader& loader;
  const data::Warn& warn;
  const Graph& earlier;  ///< What the sources before this one said.
  Graph graph;
  Plugins* plugins = nullptr;
  std::vector<std::string> earlier_sources;
  std::size_t host_limit = most_hosts;
  std::size_t spelled_out = 0;  ///< The hosts that ranges stood for, and their variables.

  Id add_group(const std::string& written);

  /// The pattern may have ranges and a port.
  void add_hosts(Id group, const std::string& pattern, const data::Dict& variables);
};

/// Errors quote the lines unless the file `is_secret`.
void read_ini_inventory(Reading& reading, const fs::path& file, std::string_view text,
                        bool is_secret);
void read_toml_inventory(Reading& reading, const fs::path& file, std::string_view text,
                         bool is_secret);
void read_yaml_inventory(Reading& reading, const data::Value& document);
void read_script_inventory(Reading& reading, const fs::path& script);

/// False if the plugin does not take such a source.
bool read_plugin_inventory(Reading& reading, const std::string& plugin, const std::string& source);

/// Throws `invalid`, at the value's place, unless it is a dict or none.
const data::Dict& mapping_of(const data::Value& value, std::string_view what);

}  // namespace drover::inventory
