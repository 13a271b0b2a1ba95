#include "play/explain/definitions.hpp"

#include <algorithm>

namespace drover::play {
namespace {

using playbook::Level;
using playbook::Role;
using playbook::RoleUse;

class DefinitionSearch {
 public:
  DefinitionSearch(const std::string& name, const playbook::Sources& sources,
                   const LayerPieces& pieces)
      : name_(name), sources_(sources), pieces_(pieces) {}

  Definitions run() {
    std::optional<Level> previous;
    playbook::for_each_layer(sources_, [&](Level rank, const data::Value& layer) {
      rank_ = rank;
      if (std::exchange(previous, rank) != rank) add_pieces();
      add_layer(layer);
    });
    return std::move(found_);
  }

 private:
  /// For the levels whose layers are combined from several files, and so hide those that lost.
  void add_pieces() {
    if (rank_ == Level::inventory) add_inventory();
    if (rank_ == Level::play_vars) add("play vars", sources_.play->source.as_dict().get("vars"));
    if (rank_ == Level::role_parameters) add_parameters(sources_.role);
    if (rank_ == Level::overrides) {
      for (const data::Value& extra : pieces_.extra) add("extra vars", extra);
    }
    if (rank_ != Level::role_defaults && rank_ != Level::role_vars) return;
    for (const auto& use : sources_.play->public_roles) add_with_dependencies(*use);
    for (const auto& use : sources_.public_roles) add_with_dependencies(*use);
    if (sources_.role == nullptr) return;
    if (rank_ == Level::role_vars) return add_own_variables(sources_.role);
    for (const auto& dependency : sources_.role->dependencies) add_role(*dependency);
    add_own_defaults(sources_.role);
  }

  void add_layer(const data::Value& layer) {
    switch (rank_) {
      case Level::facts:
        return add("cached facts", layer);
      case Level::play_vars:
        return add("play vars", layer);
      case Level::play_files:
        return add(&layer == sources_.play_files.data() ? "vars_prompt" : "vars_files", layer);
      case Level::task_vars:
        return add(&layer == &sources_.scope->variables ? "task vars" : "block vars", layer);
      case Level::include_parameters:
        return add("include parameters", layer);
      case Level::overrides:
        return add(&layer == sources_.overrides.data() ? "extra vars" : "magic", layer);
      case Level::magic:
        return add("magic", layer);
      default:
        return;  // Its pieces are all there is to it.
    }
  }

  void add_inventory() {
    using Kind = inventory::NamedLayer::Kind;
    static const std::map<Kind, std::string> levels{{Kind::group, "inventory group vars"},
                                                    {Kind::group_file, "group_vars"},
                                                    {Kind::host, "inventory host vars"},
                                                    {Kind::host_file, "host_vars"},
                                                    {Kind::identity, "magic"}};
    for (const inventory::NamedLayer& layer : pieces_.inventory) {
      const bool is_groups = layer.kind == Kind::group || layer.kind == Kind::group_file;
      const std::string owner = is_groups ? layer.owner : "";
      for (const data::Value& earlier : layer.replaced) add(levels.at(layer.kind), earlier, owner);
      add(levels.at(layer.kind), layer.variables, owner);
    }
  }

  void add_role(const Role& role) {
    const bool is_defaults = rank_ == Level::role_defaults;
    const char* level = is_defaults ? "role defaults" : "role vars";
    for (const data::Value& file : is_defaults ? role.defaults_files : role.variables_files) {
      add(level, file, role.full_name());
    }
    add_entry(level, is_defaults ? role.defaults : role.variables, role.full_name());
  }

  void add_with_dependencies(const RoleUse& use) {
    for (const auto& dependency : use.dependencies) add_role(*dependency);
    add_role(*use.role);
  }

  // These three take a role's parents first.

  void add_own_defaults(const RoleUse* use) {
    if (use == nullptr) return;
    add_own_defaults(use->parent.get());
    add_role(*use->role);
  }

  void add_own_variables(const RoleUse* use) {
    if (use == nullptr) return;
    add_own_variables(use->parent.get());
    add_with_dependencies(*use);
    add("role vars", use->variables, use->role->full_name());  // With the `vars` of its entry.
  }

  void add_parameters(const RoleUse* use) {
    if (use == nullptr) return;
    add_parameters(use->parent.get());
    add("role parameters", use->parameters, use->role->full_name());
  }

  void add(const std::string& level, const data::Value& layer, const std::string& owner = "") {
    if (layer.is_dict()) add_entry(level, layer.as_dict(), owner);
  }

  void add_entry(const std::string& level, const data::Dict& layer, const std::string& owner) {
    if (!layer.contains(name_.as_string())) return;
    const auto& [key, value] = *std::ranges::find(layer, name_, &data::Dict::Entry::first);
    Definition definition{
        .rank = rank_, .level = level, .owner = owner, .origin = key.origin(), .written = value};
    // What was just found in a piece is met again in the layer that the piece went into.
    if (!found_.empty() && found_.back().rank == rank_ && found_.back().is_same_as(definition)) {
      return;
    }
    std::erase_if(found_, [&](const Definition& lower) { return lower.is_same_as(definition); });
    found_.push_back(std::move(definition));
  }

  data::Value name_;
  const playbook::Sources& sources_;
  const LayerPieces& pieces_;
  Level rank_ = Level::role_defaults;
  Definitions found_;
};

}  // namespace

bool Definition::is_same_as(const Definition& other) const {
  if (!origin || !other.origin) {
    return !origin && !other.origin && level == other.level && owner == other.owner &&
           written == other.written;
  }
  return origin.line == other.origin.line && origin.column == other.origin.column &&
         origin.source->file == other.origin.source->file;
}

Definitions definitions_of(const std::string& name, const playbook::Sources& sources,
                           const LayerPieces& pieces) {
  return DefinitionSearch(name, sources, pieces).run();
}

}  // namespace drover::play
