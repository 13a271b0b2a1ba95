#pragma once

#include "controller/surroundings.hpp"

namespace drover::controller {

/// Hands over all that is under `prefix`, now and after each change, until it is cancelled. It
/// outlasts the outages of a shared store.
Task<void> follow_prefix(const Surroundings& world, std::string prefix,
                         std::function<void(const store::Listing&)> take);

}  // namespace drover::controller
