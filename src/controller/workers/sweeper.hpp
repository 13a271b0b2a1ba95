#pragma once

#include "controller/hosting/host.hpp"

namespace drover::controller {

/// The instances that carry this model's tag, but that no machine of it accounts for.
struct Strays {
  std::vector<std::string> instances;

  /// Set if any proves that the store was rewound: the highest machine number among those that do.
  std::optional<int> highest_unissued;
};

Strays strays_among(const std::vector<provider::Instance>& instances, const model::State& state);

/// Stops the strays, unless the store was rewound and the user has not accepted that.
Task<void> sweep(Host& host);

/// Sweeps periodically, and when a rewind is accepted. It is part of the provisioner.
Task<void> run_sweeper(Host& host);

}  // namespace drover::controller
