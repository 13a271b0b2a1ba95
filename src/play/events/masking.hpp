#pragma once

#include "data/secret_mask.hpp"
#include "play/events/events.hpp"

namespace drover::play {

/// The event without what vaults gave. Only the result of a `debug` that succeeded keeps it, since
/// showing a value is all that that task is for.
Event masked(Event event, const data::SecretMask& mask);

}  // namespace drover::play
