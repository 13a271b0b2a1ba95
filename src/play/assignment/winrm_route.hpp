#pragma once

#include "play/assignment/connection_variables.hpp"
#include "play/connection/connections.hpp"

namespace drover::play::tasks {

/// Throws, naming the variable, for any `ansible_winrm_...` that drover would not honour.
Route winrm_route(const std::string& host, const ConnectionVariables& variables,
                  const Keywords& keywords, const settings::Settings& settings);

}  // namespace drover::play::tasks
