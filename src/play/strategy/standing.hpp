#pragma once

#include <set>

#include "play/tasks/executor.hpp"

namespace drover::play {

/// How the hosts have fared so far in the run.
struct Standing {
  Recap recap;
  std::set<std::string> failed;
  std::set<std::string> unreachable;

  /// Such a host takes no part in later plays.
  bool is_out(const std::string& host) const {
    return failed.contains(host) || unreachable.contains(host);
  }

  /// For `set_stats`.
  void add_custom(const std::string& host, const CustomStats& stats);

  int exit_status() const;
};

}  // namespace drover::play
