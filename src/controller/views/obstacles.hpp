#pragma once

// What keeps one thing from being settled, in words for the user. None if nothing does.

#include "controller/views/scene.hpp"
#include "wire/client_facade.hpp"

namespace drover::controller {

using wire::client::Obstacle;

Obstacle failed_hook(const model::Report& report);
Obstacle failed_machine(const model::State& state, const model::Machine& machine);
Obstacle ended_machine(const Scene& scene, const model::Machine& machine);
Obstacle rollout_obstacle(const Scene& scene, const model::Rollout& rollout);
Obstacle vacancy(const std::string& application);

/// These two leave failures out.
std::optional<Obstacle> machine_obstacle(const Scene& scene, const model::Machine& machine);
std::optional<Obstacle> unit_obstacle(const Scene& scene, const model::Unit& unit);

std::optional<Obstacle> worker_obstacle(const Scene& scene, const std::string& worker);

}  // namespace drover::controller
