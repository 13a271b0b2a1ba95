#pragma once

#include "controller/views/scene.hpp"

namespace drover::controller {

/// How the units that are taking a change are doing.
struct BatchReport {
  std::vector<std::string> awaited;  ///< Not yet active and idle.
  std::string failed;                ///< The first that failed.
  std::string reason;                ///< Reads on from its name.
};

BatchReport report_on(const Scene& scene, const model::Rollout& rollout);

/// What to do about a halted one.
std::string way_out_of(const model::State& state, const model::Rollout& rollout);

}  // namespace drover::controller
