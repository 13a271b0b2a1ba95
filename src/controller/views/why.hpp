#pragma once

#include "controller/views/obstacles.hpp"

namespace drover::controller {

/// What a unit, application or machine waits for, and what that waits for, down to the root.
/// Throws `not_found`.
std::vector<Obstacle> explain(const Scene& scene, const std::string& entity);

}  // namespace drover::controller
