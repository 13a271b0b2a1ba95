#pragma once

#include "play/explain/explanation.hpp"

namespace drover::play {

struct VariableReport {
  std::vector<Explanation> explanations;

  // What was not looked into, since only a run knows it.
  std::vector<data::Origin> unread_includes;
  std::size_t plays_without_hosts = 0;  ///< After a `group_by` or an `add_host`.
};

/// Where a variable, or a part of one such as "db.port", comes from for each host within the limit.
/// It reaches no host, and runs no lookup with side effects. `extra_layers` are the dicts that the
/// extra variables were combined from.
VariableReport explain_variable(const RunOptions& options, const std::vector<fs::path>& playbooks,
                                const std::string& expression, data::List extra_layers);

}  // namespace drover::play
