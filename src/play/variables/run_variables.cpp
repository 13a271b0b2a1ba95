#include "play/variables/run_variables.hpp"

#include <set>

#include "data/python.hpp"
#include "inventory/graph.hpp"
#include "jinja/lookups/looking.hpp"
#include "play/bridge/bridge.hpp"
#include "play/variables/fact_cache.hpp"

namespace drover::play {
namespace {

/// Adds `vars` and `hostvars`, which hold the other variables, and so are not listed among them.
/// `groups` is made only when it is read, since `group_by` outdates it with each host.
class ReflectingLayers final : public playbook::Layers,
                               public std::enable_shared_from_this<ReflectingLayers> {
 public:
  ReflectingLayers(const playbook::Sources& sources, bool merges, jinja::Engine& engine,
                   inventory::Inventory& inventory, data::Value hostvars)
      : Layers(sources, merges),
        engine_(engine),
        inventory_(inventory),
        hostvars_(std::move(hostvars)) {}

  std::optional<data::Value> find(std::string_view name) const override {
    if (name == "hostvars") return hostvars_;
    if (name == "groups") return inventory_.groups();
    if (name == "vars") return jinja::variables_as_dict(engine_, shared_from_this());
    return Layers::find(name);
  }

 private:
  jinja::Engine& engine_;
  inventory::Inventory& inventory_;
  data::Value hostvars_;
};

data::Dict magic_of_run(const RunOptions& options) {
  const settings::Settings& settings = options.settings;
  const data::Dict version{
      {"string", "2.20.3"}, {"full", "2.20.3"}, {"major", 2}, {"minor", 20}, {"revision", 3}};
  data::Dict magic{
      {"ansible_playbook_python", options.bridge.python()},
      {"ansible_config_file", settings.file.empty() ? data::Value() : settings.file.string()},
      {"ansible_version", version},
      {"ansible_check_mode", options.check_mode},
      {"ansible_diff_mode", settings.diff},
      {"ansible_forks", settings.forks},
      {"ansible_inventory_sources", as_list_value(options.inventory.sources())},
      {"ansible_skip_tags", as_list_value(settings.skip_tags)},
      {"ansible_run_tags",
       settings.run_tags.empty() ? data::List{"all"} : as_list_value(settings.run_tags)},
      {"ansible_verbosity", settings.verbosity},
      {"groups", nullptr}};
  if (only_looks(options)) magic.set(jinja::only_looks_variable, true);
  if (options.limit) magic.set("ansible_limit", *options.limit);
  return magic;
}

}  // namespace

data::Value as_list_value(const std::vector<std::string>& names) {
  return data::List(names.begin(), names.end());
}

data::Dict magic_of_roles(const playbook::RoleUses& roles) {
  std::vector<std::string> own;
  std::set<std::string> dependencies;
  for (const auto& use : roles) {
    own.push_back(use->role->full_name());
    for (const auto& role : use->dependencies) dependencies.insert(role->full_name());
  }
  std::set<std::string> all = dependencies;
  all.insert(own.begin(), own.end());
  return {{"role_names", as_list_value(own)},
          {"ansible_play_role_names", as_list_value(own)},
          {"ansible_dependent_role_names", data::List(dependencies.begin(), dependencies.end())},
          {"ansible_role_names", data::List(all.begin(), all.end())}};
}

RunVariables::RunVariables(const RunOptions& options, jinja::Engine& engine)
    : options_(options),
      engine_(engine),
      extra_(options.extra_variables),
      magic_(magic_of_run(options)),
      hostvars_(make_hostvars()) {}

data::Value RunVariables::make_hostvars() {
  const auto hosts = [this] {
    std::vector<std::string> names;
    const data::Value all = options_.inventory.groups().as_dict().get("all");
    for (const data::Value& host : all.as_list()) names.push_back(host.as_string());
    return names;
  };
  const auto find = [this](std::string_view name) -> std::optional<data::Value> {
    const std::string host(name);
    if (!options_.inventory.has_host(host)) return std::nullopt;
    return jinja::variables_as_dict(engine_, complete({}, &host));
  };
  return jinja::lazy_dict(hosts, find);
}

void RunVariables::set_playbook_folder(const fs::path& folder) {
  magic_.as_dict().set("playbook_dir", folder.string());
  engine_.options().base_folder = folder;
}

HostMemory& RunVariables::memory_of(const std::string& host) {
  const settings::Settings& settings = options_.settings;
  const auto [entry, is_new] =
      memories_.try_emplace(host, settings.inject_facts_as_vars, settings.merge_hashes);
  HostMemory& memory = entry->second;
  if (!is_new) return memory;
  if (const Residence* residence = options_.residence) {
    if (host == residence->host || inventory::is_localhost(host))
      memory.add_set(residence->variables);
    if (residence->facts.contains(host)) memory.add_facts(residence->facts.at(host));
  }
  if (settings.flushes_fact_cache) save_cached_facts(settings, host, {});
  if (const data::Dict facts = load_cached_facts(settings, host, options_.warn); !facts.empty()) {
    memory.add_facts(facts);
    cached_versions_[host] = memory.facts_version();
  }
  return memory;
}

void RunVariables::save_facts() {
  for (const auto& [host, memory] : memories_) {
    const int version = memory.facts_version();
    if (std::exchange(cached_versions_[host], version) == version) continue;
    save_cached_facts(options_.settings, host, memory.given_facts());
  }
}

data::List RunVariables::overrides(const fs::path& playbook_folder) {
  return {extra_, magic_,
          data::Dict{{"playbook_dir", playbook_folder.string()},
                     {"groups", options_.inventory.groups()},
                     {"hostvars", hostvars_}}};
}

void RunVariables::with_sources(playbook::Sources sources, const std::string* host,
                                const data::Value& play_magic,
                                const std::function<void(const playbook::Sources&)>& use) {
  magic_.as_dict().set("groups", options_.inventory.groups());
  gather_sources(sources, host, play_magic, use);
}

void RunVariables::gather_sources(playbook::Sources sources, const std::string* host,
                                  const data::Value& play_magic,
                                  const std::function<void(const playbook::Sources&)>& use) {
  const std::array overrides{extra_, magic_, play_magic};
  sources.overrides = overrides;
  data::List stranger;
  if (host != nullptr) {
    const HostMemory& memory = memory_of(*host);
    sources.facts = memory.facts();
    sources.remembered = memory.remembered();
    if (options_.inventory.has_host(*host)) {
      sources.inventory = options_.inventory.variables_of(*host);
    } else {
      stranger.emplace_back(data::Dict{{"inventory_hostname", *host}});
      sources.inventory = stranger;
    }
  }
  use(sources);
}

SharedVariables RunVariables::complete(playbook::Sources sources, const std::string* host,
                                       const data::Value& play_magic) {
  SharedVariables variables;
  gather_sources(sources, host, play_magic, [&](const playbook::Sources& all) {
    variables = std::make_shared<ReflectingLayers>(all, options_.settings.merge_hashes, engine_,
                                                   options_.inventory, hostvars_);
  });
  return variables;
}

}  // namespace drover::play
