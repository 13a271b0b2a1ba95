#pragma once

// Between the model's YAML and JSON, and the values of playbooks.

#include <functional>

#include "base/yaml.hpp"
#include "data/vault.hpp"

namespace drover::role::packing {

/// Gives what a `data::Loader` would have made of a bundle's nodes, places included.
class ValueReader {
 public:
  explicit ValueReader(std::shared_ptr<const data::Vault> vault) : vault_(std::move(vault)) {}

  data::Value value_of(const yaml::Node& node, bool is_trusted = true);

  /// A scalar as it was written, which is no template.
  data::Value text_of(const yaml::Node& node);

 private:
  data::Value content_of(const yaml::Node& node, bool is_trusted);
  data::Origin origin_of(const yaml::Node& node);

  std::shared_ptr<const data::Vault> vault_;
  std::map<const yaml::Source*, std::shared_ptr<const data::Origin::Source>> sources_;
};

/// Visits all that is no list or dict, at any depth. Keys are left out.
void for_each_leaf(const data::Value& value, const std::function<void(const data::Value&)>& visit);

bool has_vault_value(const data::Value& value);

/// Null for what JSON cannot hold, and for what has a `!vault` value in it.
Json json_of(const data::Value& value);

/// One that is no pattern, and has no meaning of its own.
bool is_plain_group_name(const std::string& name);

}  // namespace drover::role::packing
