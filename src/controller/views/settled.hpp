#pragma once

#include "controller/views/scene.hpp"
#include "wire/client_facade.hpp"

namespace drover::controller {

/// Every worker is there, none owes work, and nothing has failed. Takes constant time.
bool is_settled(const Scene& scene);

/// Hooks and machines that have failed too often for waiting to be worth it.
std::vector<wire::client::Obstacle> lasting_failures(const Scene& scene);

/// Why the model is not settled, failures first.
std::vector<wire::client::Obstacle> obstacles_in(const Scene& scene);

}  // namespace drover::controller
