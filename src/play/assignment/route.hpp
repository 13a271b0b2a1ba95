#pragma once

#include "play/assignment/keywords.hpp"
#include "play/connection/connections.hpp"

namespace drover::play::tasks {

/// Where a task runs, and as whom.
struct Destination {
  Route route;
  std::optional<Become> become;
  bool operator==(const Destination&) const = default;
};

const std::string& own_user_name();

/// A variable wins over a keyword, and a keyword over a setting. `host_variables` are those of
/// `host`, which under `delegate_to` is the delegate.
Destination find_destination(const std::string& host, const jinja::Templar& host_variables,
                             const Keywords& keywords, const settings::Settings& settings,
                             const RunReach& reach = {});

/// What `ansible_host`, `ansible_user` and the like are for a host that does not define them.
/// It may be a keyword's template.
std::optional<data::Value> implied_connection_variable(std::string_view name,
                                                       const std::string& host,
                                                       const jinja::Variables& defined,
                                                       const playbook::TaskSpec& task,
                                                       const settings::Settings& settings);

}  // namespace drover::play::tasks
