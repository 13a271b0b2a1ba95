// The input is an inventory, which is tried as INI and as YAML.

#include <algorithm>

#include "base/text.hpp"
#include "fuzz/targets.hpp"
#include "inventory/formats.hpp"

namespace drover::fuzz {
namespace {

using inventory::Graph;

/// None if it is refused. The limit is low, so that whatever is still slow has passed no check.
template <typename Read>
std::optional<Graph> graph_from(Read read) {
  static const settings::Settings settings;
  const data::Warn warn = [](const std::string&) {};
  data::Loader loader(nullptr, warn);
  return unless_refused([&] {
    Graph whole;
    inventory::Reading reading{
        .settings = settings, .loader = loader, .warn = warn, .earlier = whole, .host_limit = 200};
    read(reading);
    whole.absorb(reading.graph, "input", {});
    whole.settle();
    return whole;
  });
}

std::optional<Graph> graph_from_ini(std::string_view text) {
  return graph_from(
      [&](inventory::Reading& reading) { read_ini_inventory(reading, "input", text, false); });
}

void check_graph(const Graph& graph) {
  require(graph.hosts_under(Graph::all).size() == graph.hosts().size());
  for (inventory::Id host = 0; host < graph.hosts().size(); ++host) {
    require(graph.find_host(graph.hosts()[host].name) == host);
    const auto above = unless_refused([&] { return graph.groups_above(host); });
    require(!above || !above->empty());
  }
}

std::string as_from_windows(std::string_view text) {
  std::string converted = "\xEF\xBB\xBF";
  for (const char letter : without_bom(text)) {
    if (letter == '\n') converted += '\r';
    converted += letter;
  }
  return converted;
}

}  // namespace

void inventories(std::string_view input) {
  const std::optional<Graph> ini = graph_from_ini(input);
  const std::optional<Graph> twin = graph_from_ini(as_from_windows(input));
  require(ini.has_value() == twin.has_value());
  if (ini) {
    check_graph(*ini);
    const auto name = &inventory::Host::name;
    require(std::ranges::equal(ini->hosts(), twin->hosts(), {}, name, name));
  }

  const std::optional<Graph> yaml = graph_from([&](inventory::Reading& reading) {
    read_yaml_inventory(reading, reading.loader.parse(std::string(input), "input"));
  });
  if (yaml) check_graph(*yaml);
}

}  // namespace drover::fuzz
