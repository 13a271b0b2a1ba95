#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>

#include "model/state.hpp"
#include "watch/ledger.hpp"

namespace drover::controller {

/// All that is known of a model at one moment: what is stored, and what only its owner knows.
struct Scene {
  const model::State& state;
  const watch::Ledger& ledger;

  /// When each party last came, went, or became busy or idle.
  const std::unordered_map<std::string, Timestamp>& party_since;

  /// The error that each of the controller's own workers is struggling with, if any.
  const std::map<std::string, std::string>& troubles;

  /// The end of what a unit's running hook has printed so far.
  std::function<std::string(const std::string& unit)> recent_output;

  std::string upgrade_note{};  ///< How the upgrade of the agents stands, if there is one.
};

}  // namespace drover::controller
