#pragma once

// How much one unit may have the controller keep. A hook tool's call that would pass one of these
// fails. The controller leaves out of a commit what passes one, since a hook cannot be undone.

#include "wire/agent_facades.hpp"

namespace drover::wire {

/// The end of the year 9999. No time that an agent gives is later.
constexpr Timestamp latest_time = 253'402'300'799'999;

}  // namespace drover::wire

namespace drover::wire::uniter {

/// Throws `limit` for too many. They are in the unit's record, and one change may write several.
/// A unit that has too many from an earlier release may still close some.
void check_openings(const Openings& openings, const Openings& before);

/// Throws `limit` if the secrets of this commit would not be kept. It changes nothing.
inline constexpr Method<Commit, Nothing> check_secrets{"Uniter", "CheckSecrets"};

}  // namespace drover::wire::uniter
