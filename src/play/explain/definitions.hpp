#pragma once

#include "inventory/inventory.hpp"
#include "playbook/precedence.hpp"

namespace drover::play {

/// One place that gives a variable a value.
struct Definition {
  playbook::Level rank = playbook::Level::magic;
  std::string level;  ///< Finer than the rank, and in Ansible's words: "group_vars".
  std::string owner;  ///< The role or the group, if one has it.
  data::Origin origin;
  data::Value written;

  bool is_same_as(const Definition& other) const;
};

using Definitions = std::vector<Definition>;

/// The pieces of layers that a run combines before it looks anything up.
struct LayerPieces {
  std::vector<inventory::NamedLayer> inventory;
  data::List extra;  ///< A dict for each `--extra-vars`.
};

/// Lowest first, so the last one wins.
Definitions definitions_of(const std::string& name, const playbook::Sources& sources,
                           const LayerPieces& pieces);

}  // namespace drover::play
