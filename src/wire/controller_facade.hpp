#pragma once

// The user's calls that concern no single model.

#include "wire/entities.hpp"
#include "wire/envelope.hpp"

namespace drover::wire::controller {

struct ModelSummary {
  std::string name;
  std::string uuid;
  Life life = Life::alive;
  std::string provider;
  std::size_t machines = 0;
  std::size_t applications = 0;
  std::size_t units = 0;
  std::string controller;  ///< In a shared store, its owner's address. Empty while it has none.
};
DROVER_FIELDS(ModelSummary, name, uuid, life, provider, machines, applications, units, controller)

struct Overview {
  int pid = 0;
  std::string version;
  std::string provider;
  std::vector<ModelSummary> models;

  /// In a shared store, the addresses of all that are alive, with the one that answers first.
  std::vector<std::string> controllers;
};
DROVER_FIELDS(Overview, pid, version, provider, models, controllers)

struct AddModel {
  std::string name;
  JsonObject config;  ///< Values may be text, as typed on a command line.
};
DROVER_FIELDS(AddModel, name, config)

struct DestroyModel {
  std::string name;
  bool force = false;
  bool destroys_storage = false;
};
DROVER_FIELDS(DestroyModel, name, force, destroys_storage)

inline constexpr Method<Nothing, Overview> describe{"Controller", "Describe"};
inline constexpr Method<AddModel, ModelSummary> add_model{"Controller", "AddModel"};

/// Begins the removal.
inline constexpr Method<DestroyModel, Nothing> destroy_model{"Controller", "DestroyModel"};

/// Returns once there is no model of this name.
inline constexpr Method<std::string, Nothing> await_removal{"Controller", "AwaitRemoval"};

/// Returns once every machine is removed. The controller ends when this connection closes.
inline constexpr Method<Nothing, Nothing> kill{"Controller", "Kill"};

}  // namespace drover::wire::controller
