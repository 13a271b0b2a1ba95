#include "playbook/layers.hpp"

#include <algorithm>
#include <unordered_set>

namespace drover::playbook {

// The order of these lines is the order of precedence, lowest first.
Layers::Layers(const Sources& sources, bool merges) : merges_(merges) {
  layers_.reserve(24);
  if (sources.play) push(sources.play->role_defaults);
  for (const auto& use : sources.public_roles) push(use->public_defaults);
  if (sources.role) push(sources.role->defaults);
  push_all(sources.inventory);
  push_all(sources.facts);
  if (sources.play) push(sources.play->variables);
  push_all(sources.play_files);
  if (sources.play) push(sources.play->role_variables);
  for (const auto& use : sources.public_roles) push(use->public_variables);
  if (sources.role) push(sources.role->variables);
  push_scopes(sources.scope, false);
  push_all(sources.remembered);
  if (sources.role) push(sources.role->parameters);
  push_scopes(sources.scope, true);
  push_all(sources.overrides);
  if (sources.role) push(sources.role->magic);

  const Scope* file = sources.scope;
  while (file != nullptr && file->search_layer.is_none()) file = file->outer.get();
  if (file != nullptr) push(file->search_layer);
}

void Layers::push(const data::Value& layer) {
  if (layer.is_dict()) layers_.push_back(layer);
}

void Layers::push_all(Sources::Dicts layers) {
  for (const data::Value& layer : layers) push(layer);
}

void Layers::push_scopes(const Scope* innermost, bool parameters) {
  const auto first = std::ssize(layers_);
  for (const Scope* level = innermost; level != nullptr; level = level->outer.get()) {
    if (level->has_parameters == parameters) push(level->variables);
  }
  std::reverse(layers_.begin() + first, layers_.end());
}

std::optional<data::Value> Layers::find(std::string_view name) const {
  if (!merges_) {
    for (std::size_t above = layers_.size(); above > 0; --above) {
      if (const data::Value* value = layers_[above - 1].find(name)) return *value;
    }
    return std::nullopt;
  }
  std::optional<data::Value> found;
  for (const data::Value& layer : layers_) {
    const data::Value* value = layer.find(name);
    if (value == nullptr) continue;
    const bool both_dicts = found && found->is_dict() && value->is_dict();
    found = both_dicts
                ? data::Value(data::combine_variables(found->as_dict(), value->as_dict(), true))
                : *value;
  }
  return found;
}

std::vector<std::string> Layers::names() const {
  std::vector<std::string> all;
  std::unordered_set<std::string_view> seen;
  for (const data::Value& layer : layers_) {
    for (const auto& [key, value] : layer.as_dict()) {
      if (key.is_string() && seen.insert(key.as_string()).second) all.push_back(key.as_string());
    }
  }
  return all;
}

}  // namespace drover::playbook
