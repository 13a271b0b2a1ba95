#include "inventory/inventory.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "inventory/names.hpp"
#include "inventory/patterns.hpp"
#include "inventory/sources.hpp"
#include "inventory/variable_files.hpp"

namespace drover::inventory {
namespace {

/// The variable files beside a source or a playbook.
struct Beside {
  fs::path folder;
  VariableFiles groups;
  VariableFiles hosts;
};

using NamedLayers = std::vector<NamedLayer>;

void append_layers(NamedLayers& layers, NamedLayer::Kind kind, const std::string& owner,
                   VariableFiles& files) {
  for (const data::Value& file : files.of(owner)) layers.push_back({kind, owner, file, {}});
}

data::Dict flattened(const NamedLayers& layers, bool merge) {
  data::Dict variables;
  for (const NamedLayer& layer : layers) {
    variables = data::combine_variables(variables, layer.variables.as_dict(), merge);
  }
  return variables;
}

}  // namespace

struct Inventory::State {
  std::vector<std::string> sources;
  const settings::Settings& settings;
  data::Loader& loader;
  data::Warn warn;
  Plugins* plugins;
  ReadModel read_model;

  Graph graph;
  Graph added;                        ///< What the run has added, which outlives a refresh.
  std::set<std::string> added_hosts;  ///< By `add_host`.
  std::vector<Beside> beside_sources;
  std::vector<Beside> beside_playbook;  ///< One at most.
  std::optional<std::vector<std::string>> limit;

  // Made when first needed.
  std::unordered_map<std::string, Layers> host_layers;
  std::unordered_map<Id, data::Value> group_layers;
  data::Value groups;

  bool is_path(const std::string& source) const {
    return !is_host_list(source) && !(read_model && source.starts_with(model_prefix));
  }

  Beside beside(const fs::path& folder) const {
    return {folder,
            {folder / "group_vars", settings, loader},
            {folder / "host_vars", settings, loader}};
  }

  std::optional<Id> find_host(const std::string& name) const {
    const std::optional<Id> host = graph.find_host(name);
    return host || !is_localhost(name) ? host : graph.localhost();
  }

  std::vector<std::string> matching(const std::string& pattern, bool within_limit,
                                    const settings::Settings& policy,
                                    const data::Warn& complain) const {
    std::vector<std::string> hosts = match_terms(graph, split_pattern(pattern), policy, complain);
    if (!within_limit || !limit) return hosts;
    const std::vector<std::string> allowed = match_terms(graph, *limit, policy, complain);
    const std::unordered_set<std::string_view> inside(allowed.begin(), allowed.end());
    std::erase_if(hosts, [&](const std::string& host) { return !inside.contains(host); });
    return hosts;
  }

  Id group_named(const std::string& name) const {
    if (const std::optional<Id> group = graph.find_group(name)) return *group;
    throw Error(ErrorKind::not_found, "the inventory has no group '{}'", name);
  }

  void add_inline_variables(NamedLayers& layers, const Ids& ids) {
    for (const Id id : ids) {
      const Group& group = graph.groups()[id];
      if (group.variables.empty()) continue;
      const data::Value& shared = group_layers.try_emplace(id, group.variables).first->second;
      layers.push_back({NamedLayer::Kind::group, group.name, shared, group.replaced});
    }
  }

  /// What a folder has for one host or group: its files, and then what vars plugins give.
  void add_found(NamedLayers& layers, Beside& place, const std::string& name, bool is_group,
                 const data::Dict& own) const {
    const auto kind = is_group ? NamedLayer::Kind::group_file : NamedLayer::Kind::host_file;
    if (std::ranges::any_of(settings.vars_plugins, [](const std::string& plugin) {
          return plugin.ends_with("host_group_vars");
        }))
      append_layers(layers, kind, name, is_group ? place.groups : place.hosts);
    const data::Value more =
        plugins ? plugins->variables_of(place.folder, name, is_group, own) : data::Value();
    if (more.is_dict() && !more.as_dict().empty()) layers.push_back({kind, name, more, {}});
  }

  void add_group_files(NamedLayers& layers, const Ids& ids, std::vector<Beside>& places) const {
    for (Beside& place : places) {
      for (const Id id : ids) {
        const Group& group = graph.groups()[id];
        add_found(layers, place, group.name, true, group.variables);
      }
    }
  }

  void add_group_layers(NamedLayers& layers, const Ids& above) {
    const Ids everything{Graph::all};
    for (const std::string& step : settings.group_precedence) {
      const Ids& ids = step.starts_with("all_") ? everything : above;
      if (step.ends_with("_plugins_inventory")) {
        add_group_files(layers, ids, beside_sources);
      } else if (step.ends_with("_plugins_play")) {
        add_group_files(layers, ids, beside_playbook);
      } else {
        add_inline_variables(layers, ids);
      }
    }
  }

  void add_host_layers(NamedLayers& layers, const Host& host) {
    if (!host.variables.empty()) {
      layers.push_back({NamedLayer::Kind::host, host.name, host.variables, host.replaced});
    }
    for (Beside& place : beside_sources) add_found(layers, place, host.name, false, host.variables);
    for (Beside& place : beside_playbook)
      add_found(layers, place, host.name, false, host.variables);
  }

  /// A copy, since the implicit localhost is in no graph.
  Host host_named(const std::string& name) const {
    if (const std::optional<Id> host = find_host(name)) return graph.hosts()[*host];
    if (!is_localhost(name))
      throw Error(ErrorKind::not_found, "the inventory has no host '{}'", name);
    return {.name = name,
            .variables = {
                {"ansible_connection", "local"},
                {"ansible_python_interpreter", plugins ? plugins->python() : "/usr/bin/python3"}}};
  }

  data::Dict identity_of(const Host& host, const Ids& above) const {
    std::vector<std::string> names;
    for (const Id group : above) names.push_back(graph.groups()[group].name);
    std::ranges::sort(names);
    data::Dict identity{{"inventory_hostname", host.name},
                        {"inventory_hostname_short",
                         is_ip_address(host.name) ? host.name : split(host.name, '.').front()},
                        {"group_names", data::List(names.begin(), names.end())}};
    if (!host.groups.empty()) {
      identity.set("inventory_file", host.source);
      identity.set("inventory_dir", host.folder);
    }
    return identity;
  }

  /// Makes one change to the inventory, and remembers it for after a refresh.
  bool change(const std::string& host, const std::function<bool(Graph&)>& make) {
    const Id first_new_group = graph.groups().size();
    const bool changed = make(graph);
    make(added);
    if (!changed) return false;
    for (Id group = first_new_group; group < graph.groups().size(); ++group)
      graph.settle_group(group);
    graph.settle_host(graph.add_host(host));
    groups = {};
    // A listed localhost takes the place of the implicit one, under each of its names.
    if (is_localhost(host)) host_layers.clear();
    host_layers.erase(host);
    return true;
  }
};

Inventory::Inventory(std::vector<std::string> sources, const settings::Settings& settings,
                     data::Loader& loader, data::Warn warn, Plugins* plugins, ReadModel read_model)
    : state_(new State{.sources = std::move(sources),
                       .settings = settings,
                       .loader = loader,
                       .warn = std::move(warn),
                       .plugins = plugins,
                       .read_model = std::move(read_model)}) {
  std::erase(state_->sources, "");
  for (std::string& source : state_->sources) {
    if (!state_->is_path(source)) continue;
    const fs::path path = fs::absolute(source).lexically_normal();
    source = path.has_filename() ? path : path.parent_path();
  }
  refresh();
}

Inventory::~Inventory() = default;

void Inventory::refresh() {
  State& state = *state_;
  state.graph = read_sources(state.sources, state.settings, state.loader, state.warn, state.plugins,
                             state.read_model);
  // Having been grouped does not keep a host that its source no longer lists.
  std::set<std::string> gone;
  for (const Host& host : state.added.hosts()) {
    if (!state.graph.find_host(host.name) && !state.added_hosts.contains(host.name) &&
        !is_localhost(host.name))
      gone.insert(host.name);
  }
  state.graph.absorb(state.added, {}, {}, gone);
  state.graph.settle();
  state.beside_sources.clear();
  for (const std::string& source : state.sources) {
    if (!state.is_path(source)) continue;
    const fs::path path = source;
    state.beside_sources.push_back(
        state.beside(fs::is_directory(path) ? path : path.parent_path()));
  }
  for (Beside& place : state.beside_playbook) place = state.beside(place.folder);
  state.host_layers.clear();
  state.group_layers.clear();
  state.groups = {};
}

void Inventory::set_playbook_folder(const fs::path& folder) {
  if (!state_->beside_playbook.empty() && state_->beside_playbook[0].folder == folder) return;
  state_->beside_playbook = {state_->beside(folder)};
  state_->host_layers.clear();
}

void Inventory::set_limit(const std::string& pattern) {
  std::vector<std::string> terms;
  for (const std::string& term : split_pattern(pattern)) {
    if (!term.starts_with('@')) {
      terms.push_back(term);
      continue;
    }
    const std::string text = read_file(term.substr(1));
    for (const std::string& line : split(without_bom(text), '\n')) {
      if (!trim(line).empty()) terms.push_back(trim(line));
    }
  }
  // An empty file allows no host, but an empty pattern is no limit.
  state_->limit = pattern.empty() ? std::nullopt : std::optional(std::move(terms));
}

std::vector<std::string> Inventory::hosts_matching(const std::string& pattern, bool within_limit) {
  return state_->matching(pattern, within_limit, state_->settings, state_->warn);
}

std::vector<std::string> Inventory::hosts_matching_quietly(const std::string& pattern) {
  return state_->matching(pattern, true, {.host_pattern_mismatch = "ignore"},
                          [](const std::string&) {});
}

bool Inventory::has_host(const std::string& host) {
  return is_localhost(host) || state_->graph.find_host(host);
}

const Layers& Inventory::variables_of(const std::string& host) {
  State& state = *state_;
  if (const auto made = state.host_layers.find(host); made != state.host_layers.end())
    return made->second;
  Layers layers;
  for (NamedLayer& layer : named_layers_of(host)) layers.push_back(std::move(layer.variables));
  return state.host_layers[host] = std::move(layers);
}

std::vector<NamedLayer> Inventory::named_layers_of(const std::string& host) {
  State& state = *state_;
  const Host described = state.host_named(host);
  const std::optional<Id> id = state.find_host(host);
  const Ids above = id ? state.graph.groups_above(*id) : Ids();
  NamedLayers layers;
  state.add_group_layers(layers, above);
  state.add_host_layers(layers, described);
  layers.push_back({NamedLayer::Kind::identity, host, state.identity_of(described, above), {}});
  return layers;
}

data::Value Inventory::groups() {
  if (!state_->groups.is_none()) return state_->groups;
  const Graph& graph = state_->graph;
  data::List names;
  for (const Host& host : graph.hosts()) names.emplace_back(host.name);
  data::Dict groups;
  for (Id group = 0; group < graph.groups().size(); ++group) {
    data::List members;
    for (const Id host : graph.hosts_under(group)) members.push_back(names[host]);
    groups.set(graph.groups()[group].name, std::move(members));
  }
  return state_->groups = std::move(groups);
}

const std::vector<std::string>& Inventory::sources() const {
  return state_->sources;
}

bool Inventory::add_host(const std::string& host, const std::vector<std::string>& groups,
                         const data::Dict& variables) {
  state_->added_hosts.insert(host);
  return state_->change(host, [&](Graph& graph) {
    bool changed = !graph.find_host(host);
    const Id id = graph.add_host(host);
    if (changed) graph.add_member(Graph::all, id);
    if (graph.set_host_variables(id, variables)) changed = true;
    for (const std::string& name : groups) {
      const Id group = graph.add_group(group_name(name, state_->settings, state_->warn));
      if (graph.add_member(group, id)) changed = true;
    }
    return changed;
  });
}

bool Inventory::add_to_group(const std::string& host, const std::string& group,
                             const std::vector<std::string>& parents) {
  State& state = *state_;
  // The implicit localhost must keep its connection when it joins a group.
  const bool is_implicit = !state.find_host(host);
  const Host member = state.host_named(host);
  return state.change(member.name, [&](Graph& graph) {
    const auto add_group = [&](const std::string& name) {
      return graph.add_group(group_name(name, state.settings, state.warn));
    };
    const Id id = graph.add_host(member.name);
    if (is_implicit) graph.set_host_variables(id, member.variables);
    const Id child = add_group(group);
    bool changed = graph.add_member(child, id);
    for (const std::string& name : parents) {
      const Id parent = add_group(name);
      if (parent == child || !graph.add_child(parent, child)) continue;
      state.host_layers.clear();
      changed = true;
    }
    return changed;
  });
}

Inventory::GroupOutline Inventory::outline_of(const std::string& group) const {
  const Graph& graph = state_->graph;
  const Group& found = graph.groups()[state_->group_named(group)];
  GroupOutline outline;
  for (const Id host : found.hosts) outline.hosts.push_back(graph.hosts()[host].name);
  for (const Id child : found.children) outline.children.push_back(graph.groups()[child].name);
  return outline;
}

data::Dict Inventory::own_variables_of_group(const std::string& group) {
  State& state = *state_;
  const Id id = state.group_named(group);
  NamedLayers layers;
  state.add_inline_variables(layers, {id});
  state.add_group_files(layers, {id}, state.beside_sources);
  state.add_group_files(layers, {id}, state.beside_playbook);
  data::Dict variables = flattened(layers, state.settings.merge_hashes);
  if (const std::int64_t priority = state.graph.groups()[id].priority.value_or(1); priority != 1) {
    variables.set("ansible_group_priority", priority);
  }
  return variables;
}

data::Dict Inventory::own_variables_of_host(const std::string& host) {
  NamedLayers layers;
  state_->add_host_layers(layers, state_->host_named(host));
  return flattened(layers, state_->settings.merge_hashes);
}

}  // namespace drover::inventory
