#pragma once

#include "data/secret_mask.hpp"
#include "play/events/events.hpp"

namespace drover::play {

/// The event without what vaults gave.
Event masked(Event event, const data::SecretMask& mask);

}  // namespace drover::play
