#pragma once

#include <array>

#include "wire/entities.hpp"
#include "wire/names.hpp"

namespace drover::controller {

/// What is counted of a model's hook runs since its host began.
struct HookTally {
  static constexpr std::array<Duration, 10> bounds{10ms, 50ms, 250ms, 1s,   2500ms,
                                                   10s,  30s,  1min,  5min, 30min};
  struct Runs {
    std::uint64_t all = 0;
    std::uint64_t failed = 0;
  };

  void count(const wire::HookRun& run) {
    Runs& of_application = by_application[wire::application_of(run.unit)];
    ++of_application.all;
    if (run.code != 0) ++of_application.failed;

    const Duration duration = std::max(Duration(run.duration_ms), 0ms);
    ++runs;
    time += duration;
    for (std::size_t index = 0; index < bounds.size(); ++index) {
      if (duration <= bounds.at(index)) ++within.at(index);
    }
  }

  std::map<std::string, Runs> by_application;
  std::uint64_t runs = 0;
  std::chrono::duration<double> time{};
  std::array<std::uint64_t, bounds.size()> within{};  ///< The runs that took at most each bound.
};

}  // namespace drover::controller
