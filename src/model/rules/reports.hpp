#pragma once

// What a unit's agent reports.

#include "model/draft.hpp"

namespace drover::model {

void set_workload_status(Draft& draft, const wire::uniter::SetStatus& request);
void set_workload_version(Draft& draft, const wire::uniter::About& request);
void set_failure(Draft& draft, const wire::uniter::SetFailure& request);

/// Applies a hook's writes, unless this very commit has been applied. What the model has made
/// impossible while the hook ran is left out, since the hook cannot be undone. `key` seals secrets.
void commit_hook(Draft& draft, const wire::uniter::Commit& commit, const std::string& key);

}  // namespace drover::model
