#pragma once

namespace drover::role {

/// A role's `dispatch`: answers the hook or the action that the environment names, and gives the
/// exit status.
int dispatch();

}  // namespace drover::role
