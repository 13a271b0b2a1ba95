#pragma once

#include "cli/calls/connection.hpp"

namespace drover::cli {

/// By its id, or by the name that a user gave it. Throws `not_found`, with the nearest name.
Task<wire::SecretInfo> find_secret(Connection& model, std::string name);

}  // namespace drover::cli
