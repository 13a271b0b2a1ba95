// The input is a host pattern, which is matched against a small inventory.

#include <algorithm>
#include <set>

#include "fuzz/targets.hpp"
#include "inventory/patterns.hpp"

namespace drover::fuzz {
namespace {

using HostNames = std::vector<std::string>;

inventory::Graph small_fleet() {
  const std::map<std::string, HostNames> members{
      {"web", {"web1", "web2", "web3.example.com"}},
      {"db", {"db-é", "10.0.0.1", "fe80::1", std::string(60, 'a')}},
      {"prod", {"web1"}},
      {"empty", {}}};
  inventory::Graph graph;
  for (const auto& [group, hosts] : members) {
    const inventory::Id id = graph.add_group(group);
    for (const std::string& host : hosts) graph.add_member(id, graph.add_host(host));
  }
  graph.add_child(graph.add_group("prod"), graph.add_group("db"));
  graph.add_host("alone");
  graph.settle();
  return graph;
}

}  // namespace

void host_patterns(std::string_view input) {
  static const inventory::Graph graph = small_fleet();
  static const settings::Settings settings;
  const auto match = [](const HostNames& terms) {
    return match_terms(graph, terms, settings, [](const std::string&) {});
  };

  HostNames terms = inventory::split_pattern(std::string(input));
  std::optional<HostNames> hosts = unless_refused([&] { return match(terms); });
  if (!hosts || terms.empty()) return;
  require(std::set(hosts->begin(), hosts->end()).size() == hosts->size());

  // Only the implicit localhost is outside "all".
  std::erase_if(*hosts, inventory::is_localhost);
  terms.emplace_back("&all");
  require(match(terms) == *hosts);
  terms.emplace_back("!all");
  require(match(terms).empty());
}

}  // namespace drover::fuzz
