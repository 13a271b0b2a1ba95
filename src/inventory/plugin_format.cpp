#include "data/python.hpp"
#include "inventory/formats.hpp"

namespace drover::inventory {
namespace {

data::Dict listing_of_graph(const Graph& graph) {
  data::Dict hosts;
  for (const Host& host : graph.hosts()) hosts.set(host.name, host.variables);
  data::Dict groups;
  for (const Group& group : graph.groups()) {
    data::List members;
    for (const Id host : group.hosts) members.emplace_back(graph.hosts()[host].name);
    data::List children;
    for (const Id child : group.children) children.emplace_back(graph.groups()[child].name);
    groups.set(group.name,
               data::Dict{{"vars", group.variables}, {"hosts", members}, {"children", children}});
  }
  return {{"hosts", std::move(hosts)}, {"groups", std::move(groups)}};
}

void read_listed_group(Reading& reading, const std::string& name, const data::Dict& parts) {
  Graph& graph = reading.graph;
  const Id group = reading.add_group(name);
  for (const data::Value& host : parts.find("hosts")->as_list())
    graph.add_member(group, graph.add_host(data::to_str(host)));
  for (const auto& [key, value] : parts.find("vars")->as_dict())
    graph.set_group_variable(group, key, value);
  for (const data::Value& child : parts.find("children")->as_list())
    graph.add_child(group, reading.add_group(data::to_str(child)));
}

}  // namespace

bool read_plugin_inventory(Reading& reading, const std::string& plugin, const std::string& source) {
  if (reading.plugins == nullptr)
    throw Error(ErrorKind::not_supported, "the inventory plugin '{}' cannot run here", plugin);
  const data::Value listing = reading.plugins->read_source(
      plugin, source, listing_of_graph(reading.earlier), reading.earlier_sources);
  if (listing.is_none()) return false;
  for (const auto& [name, variables] : listing.find("hosts")->as_dict())
    reading.graph.set_host_variables(reading.graph.add_host(data::to_str(name)),
                                     variables.as_dict());
  for (const auto& [name, parts] : listing.find("groups")->as_dict())
    read_listed_group(reading, data::to_str(name), parts.as_dict());
  return true;
}

}  // namespace drover::inventory
