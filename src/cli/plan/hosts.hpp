#pragma once

// Which of a pool's hosts a plan's new machines get.

#include "cli/plan/plan.hpp"

namespace drover::cli {

/// "0" for "@0" or "@0=HOSTS". Empty for other placements.
std::string label_in(const std::string& placement);

int units_added_by(const wire::client::AddUnits& growth, const wire::ModelStatus& model);

/// The number of the model's machine, if the placement names a host that is one already. Otherwise
/// the placement as it is.
std::string with_used_host_as_machine(const std::string& placement, const provider::PoolHosts& pool,
                                      const wire::ModelStatus& model);

/// Chooses for all new machines together, the most particular first, and puts each choice at the
/// front of its placement. So a machine that could go anywhere takes no host that another needs,
/// in whatever order they are started.
void plan_hosts(const charm::Bundle& bundle, const wire::ModelStatus& model,
                provider::PoolHosts pool, Plan& plan);

}  // namespace drover::cli
