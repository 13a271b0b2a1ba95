#pragma once

#include "async/task.hpp"
#include "controller/home/home.hpp"

namespace drover::scale {

struct Plan {
  fs::path drover;
  fs::path charms;
  std::string store;  ///< An etcd URL, or empty for SQLite.
  std::size_t machines = 0;
  Duration idle_time{};
};

/// Builds a model with four units on each machine, and prints each figure as it is measured.
Task<void> measure(controller::Home home, Plan plan);

}  // namespace drover::scale
