#include "inventory/graph.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "data/python.hpp"

namespace drover::inventory {

bool is_localhost(std::string_view name) {
  return name == "localhost" || name == "127.0.0.1" || name == "::1";
}

Graph::Graph(bool merges_hashes) : merges_hashes_(merges_hashes) {
  add_group("all");
  add_group("ungrouped");
  add_child(all, ungrouped);
}

std::optional<Id> Graph::find_host(const std::string& name) const {
  const auto found = host_ids_.find(name);
  return found != host_ids_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Id> Graph::find_group(const std::string& name) const {
  const auto found = group_ids_.find(name);
  return found != group_ids_.end() ? std::optional(found->second) : std::nullopt;
}

Id Graph::add_host(const std::string& name) {
  if (name.empty()) throw Error(ErrorKind::invalid, "a host's name cannot be empty");
  const auto [entry, is_new] = host_ids_.try_emplace(name, hosts_.size());
  if (is_new) hosts_.push_back({.name = name});
  if (!localhost_ && is_localhost(name)) localhost_ = entry->second;
  return entry->second;
}

Id Graph::add_group(const std::string& name) {
  if (name.empty()) throw Error(ErrorKind::invalid, "a group's name cannot be empty");
  const auto [entry, is_new] = group_ids_.try_emplace(name, groups_.size());
  if (is_new) groups_.push_back({.name = name});
  return entry->second;
}

bool Graph::add_member(Id group, Id host) {
  if (std::ranges::count(hosts_[host].groups, group) > 0) return false;
  hosts_[host].groups.push_back(group);
  groups_[group].hosts.push_back(host);
  return true;
}

bool Graph::add_child(Id parent, Id child) {
  if (std::ranges::count(groups_[child].parents, parent) > 0) return false;
  if (child == all || std::ranges::count(reachable({parent}, &Group::parents), child) > 0) {
    throw Error(ErrorKind::invalid, "the group '{}' cannot be a child of '{}', which it contains",
                groups_[child].name, groups_[parent].name);
  }
  groups_[parent].children.push_back(child);
  groups_[child].parents.push_back(parent);
  depths_ = {};
  return true;
}

bool Graph::set_variable(data::Dict& variables, data::List& replaced, const data::Value& name,
                         data::Value value) const {
  const data::Value* old = variables.find_key(name);
  if (merges_hashes_ && old != nullptr && old->is_dict() && value.is_dict()) {
    value = data::combine_variables(old->as_dict(), value.as_dict(), true);
  }
  // Comparing a vault's value would decrypt it.
  const bool differs = old == nullptr || old->is_object() || value.is_object() || *old != value;
  if (old != nullptr && differs) {
    replaced.emplace_back(
        data::Dict{*std::ranges::find(variables, name, &data::Dict::Entry::first)});
  }
  variables.set(name, std::move(value));
  return differs;
}

bool Graph::set_host_variables(Id host, const data::Dict& variables) {
  bool changed = false;
  for (const auto& [name, value] : variables) {
    if (set_variable(hosts_[host].variables, hosts_[host].replaced, name, value)) changed = true;
  }
  return changed;
}

void Graph::set_group_variable(Id group, const data::Value& name, const data::Value& value) {
  if (name != "ansible_group_priority") {
    set_variable(groups_[group].variables, groups_[group].replaced, name, value);
    return;
  }
  groups_[group].priority = parse_integer(data::to_str(value));
  if (!groups_[group].priority) {
    throw Error(ErrorKind::invalid, "the ansible_group_priority of '{}' must be a whole number",
                groups_[group].name);
  }
}

void Graph::absorb(const Graph& other, const data::Value& source, const data::Value& folder,
                   const std::set<std::string>& left_out) {
  std::vector<std::optional<Id>> host_ids;
  for (const Host& host : other.hosts_) {
    host_ids.emplace_back();
    if (left_out.contains(host.name)) continue;
    const Id id = host_ids.back().emplace(add_host(host.name));
    set_host_variables(id, host.variables);
    std::ranges::copy(host.replaced, std::back_inserter(hosts_[id].replaced));
    if (!hosts_[id].source.is_none()) continue;
    hosts_[id].source = source;
    hosts_[id].folder = folder;
  }
  Ids group_ids;
  for (const Group& group : other.groups_) group_ids.push_back(add_group(group.name));
  for (Id theirs = 0; theirs < group_ids.size(); ++theirs) {
    const Group& group = other.groups_[theirs];
    const Id id = group_ids[theirs];
    if (group.priority) groups_[id].priority = group.priority;
    for (const auto& [name, value] : group.variables) set_group_variable(id, name, value);
    std::ranges::copy(group.replaced, std::back_inserter(groups_[id].replaced));
    for (const Id host : group.hosts)
      if (host_ids[host]) add_member(id, *host_ids[host]);
    for (const Id child : group.children) add_child(id, group_ids[child]);
  }
}

bool Graph::has_real_group(Id host) const {
  return std::ranges::any_of(hosts_[host].groups, [](Id group) { return group > ungrouped; });
}

void Graph::settle() {
  for (Id group = 0; group < groups_.size(); ++group) settle_group(group);
  // In one pass, so that `settle_host` has nothing to search for.
  std::erase_if(groups_[ungrouped].hosts, [&](Id host) {
    return has_real_group(host) && std::erase(hosts_[host].groups, ungrouped) > 0;
  });
  for (Id host = 0; host < hosts_.size(); ++host) settle_host(host);
}

void Graph::settle_host(Id host) {
  if (!has_real_group(host)) {
    add_member(ungrouped, host);
  } else if (std::erase(hosts_[host].groups, ungrouped) > 0) {
    std::erase(groups_[ungrouped].hosts, host);
  }
}

void Graph::settle_group(Id group) {
  if (group != all && groups_[group].parents.empty()) add_child(all, group);
}

Ids Graph::reachable(Ids from, Ids Group::* links) const {
  std::unordered_set<Id> seen(from.begin(), from.end());
  for (std::size_t next = 0; next < from.size(); ++next) {
    for (const Id linked : groups_[from[next]].*links) {
      if (seen.insert(linked).second) from.push_back(linked);
    }
  }
  return from;
}

Ids Graph::hosts_under(Id group) const {
  if (groups_[group].children.empty()) return groups_[group].hosts;
  Ids found;
  std::unordered_set<Id> seen;
  for (const Id below : reachable({group}, &Group::children)) {
    for (const Id host : groups_[below].hosts) {
      if (seen.insert(host).second) found.push_back(host);
    }
  }
  return found;
}

std::size_t Graph::depth_of(Id group, std::size_t climbed) const {
  constexpr std::size_t deepest = 200;
  if (depths_.contains(group)) return depths_.at(group);
  if (climbed > deepest) {
    throw Error(ErrorKind::limit, "groups are nested over {} deep, at '{}'", deepest,
                groups_[group].name);
  }
  std::size_t depth = 0;
  for (const Id parent : groups_[group].parents) {
    depth = std::max(depth, depth_of(parent, climbed + 1) + 1);
  }
  return depths_[group] = depth;
}

Ids Graph::groups_above(Id host) const {
  Ids above = reachable(hosts_[host].groups, &Group::parents);
  std::erase(above, all);
  std::ranges::sort(above, {}, [&](Id id) {
    return std::tuple(depth_of(id, 0), groups_[id].priority.value_or(1),
                      std::string_view(groups_[id].name));
  });
  return above;
}

}  // namespace drover::inventory
