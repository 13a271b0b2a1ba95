#pragma once

#include "cli/command.hpp"
#include "data/loader.hpp"
#include "inventory/inventory.hpp"
#include "play/connection/reach.hpp"

namespace drover::cli {

class AgentLine;

/// The `model:NAME` sources of one command: their hosts, and the ways to them.
class ModelSources {
 public:
  /// The loader learns what to mask.
  ModelSources(Invocation& call, const data::Loader& loader) : call_(call), loader_(loader) {}

  /// An `inventory::ReadModel`. Like an inventory script, it blocks.
  void read(const std::string& reference, inventory::Graph& graph);

  /// Null for a host that is no model's.
  const play::AgentDoor* door_of(const std::string& host) const;

  /// Gives what a run started on machines a moment to end, once that run is over.
  Task<void> take_leave();

 private:
  Invocation& call_;
  const data::Loader& loader_;
  std::map<std::string, std::shared_ptr<AgentLine>> lines_;  ///< By model.
  std::map<std::string, play::AgentDoor> doors_;             ///< By host.
};

}  // namespace drover::cli
