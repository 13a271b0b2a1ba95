#include "playbook/layers.hpp"

#include <unordered_set>

#include "playbook/precedence.hpp"

namespace drover::playbook {

Layers::Layers(const Sources& sources, bool merges) : merges_(merges) {
  layers_.reserve(24);
  for_each_layer(sources, [this](Level, const data::Value& layer) {
    if (layer.is_dict()) layers_.push_back(layer);
  });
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
