#pragma once

#include "charm/metadata.hpp"

namespace drover::charm {

/// The parameters with their defaults. Throws `not_found` for an unknown action, and `invalid`,
/// naming the parameter, for what its schema forbids.
JsonObject checked_parameters(const Metadata& charm, const std::string& action, JsonObject given);

}  // namespace drover::charm
