#pragma once

#include "playbook/layers.hpp"

namespace drover::playbook {

/// The levels of Ansible's precedence, lowest first.
enum class Level {
  role_defaults,
  inventory,
  facts,
  play_vars,
  play_files,
  role_vars,
  task_vars,
  remembered,
  role_parameters,
  include_parameters,
  overrides,
  magic,
};

/// Outermost first.
template <typename Visit>
void for_each_scope_layer(const Scope* scope, Level level, Visit& visit) {
  if (scope == nullptr) return;
  for_each_scope_layer(scope->outer.get(), level, visit);
  if (scope->has_parameters == (level == Level::include_parameters)) visit(level, scope->variables);
}

/// Calls `visit(level, layer)`, where a layer is a dict or None. The order of these lines is the
/// order of precedence, lowest first.
template <typename Visit>
void for_each_layer(const Sources& sources, Visit visit) {
  using enum Level;
  if (sources.play) visit(role_defaults, sources.play->role_defaults);
  for (const auto& use : sources.public_roles) visit(role_defaults, use->public_defaults);
  if (sources.role) visit(role_defaults, sources.role->defaults);
  for (const data::Value& layer : sources.inventory) visit(inventory, layer);
  for (const data::Value& layer : sources.facts) visit(facts, layer);
  if (sources.play) visit(play_vars, sources.play->variables);
  for (const data::Value& layer : sources.play_files) visit(play_files, layer);
  if (sources.play) visit(role_vars, sources.play->role_variables);
  for (const auto& use : sources.public_roles) visit(role_vars, use->public_variables);
  if (sources.role) visit(role_vars, sources.role->variables);
  for_each_scope_layer(sources.scope, task_vars, visit);
  for (const data::Value& layer : sources.remembered) visit(remembered, layer);
  if (sources.role) visit(role_parameters, sources.role->parameters);
  for_each_scope_layer(sources.scope, include_parameters, visit);
  for (const data::Value& layer : sources.overrides) visit(overrides, layer);
  if (sources.role) visit(magic, sources.role->magic);

  const Scope* file = sources.scope;
  while (file != nullptr && file->search_layer.is_none()) file = file->outer.get();
  if (file != nullptr) visit(magic, file->search_layer);
}

}  // namespace drover::playbook
